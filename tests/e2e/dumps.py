"""Runs a small case of an op on the cpu backend, and loads the tensors that --dump writes."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np

FORMATS = {"q8_0": gguf.GGMLQuantizationType.Q8_0, "q4_0": gguf.GGMLQuantizationType.Q4_0}
# Those that have no quantiser.
READ_FORMATS = {name: gguf.GGMLQuantizationType[name.upper()] for name in ("q4_K", "q6_K", "mxfp4")}

PAGES = {"pages": 23, "page_size": 4, "max_pages": 3}
# No two sizes of a case are equal, so that swapped dimensions show.
SMALL_CASES = {
    **dict.fromkeys(["add", "mul", "silu", "silu_mul", "gelu", "sum_squares"], {"n": 301}),
    **dict.fromkeys(["softmax", "rmsnorm", "layernorm"], {"rows": 6, "cols": 37}),
    **dict.fromkeys(
        ["matmul", "dense", "matmul_bias_relu_sum", "matmul_i2s"], {"m": 5, "n": 7, "k": 19}
    ),
    **dict.fromkeys(["attention_scores", "weighted_sum"], {"heads": 3, "kv_len": 11, "dim": 10}),
    "paged_attention": {"seqs": 5, "heads": 6, "dim": 10, **PAGES},
    "mla_decode": {"seqs": 5, "heads": 6, "dim": 10, "rope_dim": 2, **PAGES},
    "kv_append": {"tokens": 13, "kv_heads": 3, "dim": 10, "pages": 7, "page_size": 4},
    "merge_attention": {"tokens": 2, "heads": 3, "dim": 10},
    "attention": {"batch": 2, "heads": 3, "q_len": 5, "kv_len": 11, "dim": 10},
    "rope": {"tokens": 5, "heads": 3, "dim": 12},
    "topk": {"rows": 6, "cols": 37, "k": 5},
    "cumsum": {"rows": 6, "cols": 37},
    "add_rmsnorm": {"rows": 6, "cols": 37},
    "embedding": {"tokens": 9, "vocab": 13, "dim": 7},
    "transpose": {"rows": 6, "cols": 37},
    "sample": {"rows": 60, "vocab": 37},
    "moe_route": {"tokens": 9, "experts": 24, "k": 5},
    "grouped_matmul": {"m": 23, "n": 7, "k": 19, "experts": 5},
    "cross_entropy": {"rows": 6, "vocab": 37},
    **dict.fromkeys(["rmsnorm_backward", "layernorm_backward"], {"rows": 6, "cols": 37}),
    **dict.fromkeys(["silu_mul_backward", "adamw"], {"n": 301}),
    "attention_backward": {"batch": 2, "heads": 3, "q_len": 5, "kv_len": 11, "dim": 4},
    "embedding_backward": {"tokens": 19, "vocab": 13, "dim": 7},
    "matvec": {"m": 7, "k": 37},
    "conv2d": {"batch": 2, "height": 8, "width": 9, "channels": 5, "filters": 6, "kh": 3, "kw": 4},
    **{f"{verb}_{name}": {"n": 512} for verb in ("quantize", "dequantize") for name in FORMATS},
    **{f"matvec_{name}": {"m": 7, "k": 96} for name in FORMATS},
    **{f"dequantize_{name}": {"n": 1280} for name in READ_FORMATS},
    **{f"matvec_{name}": {"m": 7, "k": 768} for name in READ_FORMATS},
    "quantize_fp8": {"rows": 6, "cols": 37},
    "matmul_fp8": {"m": 5, "n": 7, "k": 19},
    "matmul_w4": {"m": 5, "n": 19, "k": 328},
}


@dataclass
class Dump:
    params: dict
    inputs: dict  # by name; these and the outputs are f64, whatever their dtype
    expected: np.ndarray
    actual: np.ndarray
    outputs: dict  # the expected values of each by name; the two above are of the last name


def dump_case(tlbench, op, pattern="signed", dtype=None, seed=1, kernel=None, **changes):
    """The op's small case, with `changes` to its parameters. The cpu kernel must pass it, or else
    the file `kernel` on the simulator."""
    params = SMALL_CASES[op] | changes
    folder = Path(tempfile.mkdtemp(dir=tlbench.folder))
    where = (kernel, "--kernel=none", "--device=sim:0") if kernel else ("--op", op, "--backend=cpu")
    tlbench(
        *("run", *where, "--set", ",".join(f"{k}={v}" for k, v in params.items())),
        *(("--dtype", dtype) if dtype else ()),
        *("--pattern", pattern, "--seed", seed, "--no-time", "--dump", folder),
        code=0,
    )
    (result,) = folder.iterdir()
    tensors = {path.stem: np.load(path).astype(np.float64) for path in result.glob("*.npy")}
    names = sorted({name.split(".")[0] for name in tensors if "." in name})
    outputs = {name: tensors[f"{name}.expected"] for name in names}
    inputs = {name: values for name, values in tensors.items() if "." not in name}
    return Dump(params, inputs, outputs[names[-1]], tensors[f"{names[-1]}.actual"], outputs)
