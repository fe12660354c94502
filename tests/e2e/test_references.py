"""Each op's C reference against NumPy in f64, and against the gguf package for block formats."""

import re

import attention_oracles
import gguf
import low_precision_oracles
import numpy as np
import pytest
import training_oracles
from conftest import ROOT
from dumps import FORMATS, READ_FORMATS, SMALL_CASES, dump_case


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def softmax(x):
    weights = np.exp(x - x.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def rmsnorm(x, w, eps=1e-5):
    return x * w / np.sqrt(np.mean(x**2, -1, keepdims=True) + eps)


def layernorm(x, w, bias, eps=1e-5):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + eps) * w + bias


def rope(x, pos=0, theta=10000.0, interleaved=0):
    tokens, _, dim = x.shape
    real = np.arange(0, dim, 2) if interleaved else np.arange(dim // 2)
    imaginary = real + (1 if interleaved else dim // 2)
    angles = np.outer(pos + np.arange(tokens), theta ** (-np.arange(0, dim, 2) / dim))
    turned = (x[..., real] + 1j * x[..., imaginary]) * np.exp(1j * angles)[:, None]
    y = np.empty_like(x)
    y[..., real], y[..., imaginary] = turned.real, turned.imag
    return y


def matmul(a, b, trans_a=0, trans_b=0, alpha=1.0):
    return alpha * (a.swapaxes(1, 2) if trans_a else a) @ (b.swapaxes(1, 2) if trans_b else b)


def for_each_head(cache, heads):
    return np.repeat(cache, heads // cache.shape[-3], axis=-3)


def attention_scores(q, k):
    return np.einsum("hd,hjd->hj", q, for_each_head(k, len(q))) / np.sqrt(q.shape[-1])


def attention(q, k, v, kv_len, causal=0):
    _, heads, q_len, dim = q.shape
    k, v = (for_each_head(cache[:, :, :kv_len], heads) for cache in (k, v))
    scores = q @ k.swapaxes(2, 3) / np.sqrt(dim)
    if causal:
        scores = np.where(np.tri(q_len, kv_len, kv_len - q_len, dtype=bool), scores, -np.inf)
    return softmax(scores) @ v


def conv2d(x, w, stride=1, pad=0, stride_w=None, pad_w=None, dilation=1, nchw=0):
    stride_w = stride if stride_w is None else stride_w
    pad_w = pad if pad_w is None else pad_w
    if nchw:
        x, w = np.moveaxis(x, 1, 3), np.moveaxis(w, 1, 3)
    padded = np.pad(x, [(0, 0), (pad, pad), (pad_w, pad_w), (0, 0)])
    reach = [dilation * (taps - 1) + 1 for taps in w.shape[1:3]]
    windows = np.lib.stride_tricks.sliding_window_view(padded, reach, axis=(1, 2))
    y = np.einsum(
        "bhwcij,fijc->bhwf", windows[:, ::stride, ::stride_w, :, ::dilation, ::dilation], w
    )
    return np.moveaxis(y, 3, 1) if nchw else y


def matmul_i2s(a, b):
    bits = np.unpackbits(b.astype(np.uint8), axis=1, bitorder="little").astype(int)
    weights = bits[:, 0::2] + 2 * bits[:, 1::2] - 1
    k = a.shape[1]
    assert weights.max() <= 1, "code 3 never occurs"
    assert not weights[:, k:].any(), "padding has the code of 0"
    assert a.min() >= -127
    return a @ weights[:, :k].T


def topk(x, k):
    indices = np.argsort(-x, kind="stable")[:, :k]
    return {"values": np.take_along_axis(x, indices, -1), "indices": indices}


def add_rmsnorm(x, w, residual, eps=1e-5, weight_offset=0.0):
    return {"y": rmsnorm(x + residual, w + weight_offset, eps), "total": x + residual}


def sample(logits, coins, temperature=1.0, top_k=0, top_p=1.0, sorted=0):
    if temperature == 0:
        return logits.argmax(-1)
    order = np.argsort(-logits, kind="stable")[:, : top_k or None]
    p = softmax(np.take_along_axis(logits, order, -1) / temperature)
    p = np.where(p.cumsum(-1) - p < top_p, p, 0)
    if not sorted:
        p, order = np.take_along_axis(p, order.argsort(), -1), np.sort(order)
    places = (p.cumsum(-1) / p.sum(-1, keepdims=True) > coins[:, None]).argmax(-1)
    return order[np.arange(len(order)), places]


def moe_route(
    logits, bias, k, renormalize=1, biased=0, expert_groups=1, kept_groups=1, scale=1.0, sigmoid=0
):
    scores = 1 / (1 + np.exp(-logits)) if sigmoid else softmax(logits)
    grouped = (scores + biased * bias).reshape(len(logits), expert_groups, -1)
    merits = np.sort(grouped)[..., -1 - biased :].sum(-1)
    dropped = np.argsort(-merits).argsort() >= kept_groups
    ids = topk(np.where(dropped[..., None], -np.inf, grouped).reshape(scores.shape), k)["indices"]
    weights = np.take_along_axis(scores, ids, -1)
    return {
        "weights": scale * weights / (weights.sum(-1, keepdims=True) if renormalize else 1),
        "ids": ids,
    }


def grouped_matmul(x, w, offsets):
    return np.einsum("mk,mnk->mn", x, np.repeat(w, np.diff(offsets).astype(int), axis=0))


def block_oracles(name, kind):
    def dequantize(x):
        return gguf.dequantize(x.astype(np.uint8), kind).astype(np.float64)

    return {
        f"quantize_{name}": lambda x: gguf.quantize(x.astype(np.float32), kind),
        f"dequantize_{name}": dequantize,
        f"matvec_{name}": lambda a, x: dequantize(a) @ x,
    }


# An oracle is given the tensors and parameters that it names.
ORACLES = {
    "add": lambda a, b: a + b,
    "mul": lambda a, b: a * b,
    "silu": lambda x: x * sigmoid(x),
    "silu_mul": lambda gate, up: gate * sigmoid(gate) * up,
    "gelu": gelu,
    "sum_squares": lambda x: np.array([x @ x]),
    "softmax": softmax,
    "rmsnorm": rmsnorm,
    "layernorm": layernorm,
    "rope": rope,
    "matvec": lambda a, x: a @ x,
    "matmul": matmul,
    "dense": lambda x, w, bias: x @ w.T + bias,
    "matmul_bias_relu_sum": lambda a, b, bias: np.array([np.maximum(a @ b + bias, 0).sum()]),
    "attention_scores": attention_scores,
    "weighted_sum": lambda p, v: np.einsum("hj,hjd->hd", p, for_each_head(v, len(p))),
    "attention": attention,
    "topk": topk,
    "cumsum": lambda x, exclusive=0: x @ np.tri(x.shape[1], k=-exclusive).T,
    "add_rmsnorm": add_rmsnorm,
    "embedding": lambda table, ids: np.eye(len(table))[ids.astype(int)] @ table,
    "transpose": lambda x: x.swapaxes(1, 2),
    "sample": sample,
    "moe_route": moe_route,
    "grouped_matmul": grouped_matmul,
    "paged_attention": attention_oracles.paged_attention,
    "mla_decode": attention_oracles.mla_decode,
    "kv_append": attention_oracles.kv_append,
    "merge_attention": attention_oracles.merge_attention,
    **training_oracles.ORACLES,
    "conv2d": conv2d,
    "matmul_i2s": matmul_i2s,
    **block_oracles("q8_0", FORMATS["q8_0"]),
    **block_oracles("q4_0", FORMATS["q4_0"]),
    **{
        op: oracle
        for name, kind in READ_FORMATS.items()
        for op, oracle in block_oracles(name, kind).items()
        if not op.startswith("quantize")
    },
    "quantize_fp8": low_precision_oracles.quantize_fp8,
    "matmul_fp8": low_precision_oracles.matmul_fp8,
    "matmul_w4": low_precision_oracles.matmul_w4,
}

CONV_OPTIONS = {"stride": 2, "pad": 2, "stride_w": 3, "pad_w": 1, "dilation": 2}
LONG = {"m": 131, "n": 133, "k": 259}  # past the reference's tiles in every direction

# Changes to an op's small case: every option, and every pattern that takes its own path.
VARIANTS = [
    *((op, {}, "normal", None) for op in SMALL_CASES),
    *((op, {}, "large", "f16") for op in ("silu", "silu_mul", "gelu", "sum_squares")),
    ("sum_squares", {"n": 5000}, "signed", "f64"),
    *(("softmax", {}, pattern, "f32") for pattern in ("shifted", "masked", "huge")),
    *((op, {"eps": 1e-3}, "tiny", "f32") for op in ("rmsnorm", "layernorm")),
    *((op, {}, "zeros", "bf16") for op in ("rmsnorm", "layernorm")),
    ("layernorm", {}, "shifted", "f32"),
    ("rope", {"pos": 131000, "theta": 500000.0}, "signed", "f32"),
    ("rope", {"pos": 7, "interleaved": 1}, "signed", "f16"),
    *(
        ("matmul", {**LONG, "batch": 2, "trans_a": a, "trans_b": b}, "signed", "f32")
        for a in (0, 1)
        for b in (0, 1)
    ),
    ("matvec", {"m": 133, "k": 259}, "outliers", "f64"),
    *(("topk", {"k": 37}, pattern, "bf16") for pattern in ("ties", "zeros", "shifted")),
    ("cumsum", {"exclusive": 1}, "outliers", "f16"),
    ("add_rmsnorm", {"eps": 1e-3, "weight_offset": 1.0}, "tiny", "bf16"),
    ("embedding", {"tokens": 50}, "huge", "f16"),
    ("transpose", {"cols": 131, "batch": 3}, "signed", "bf16"),
    ("sample", {"temperature": 0.0}, "normal", "f32"),
    ("sample", {"temperature": 0.5, "top_k": 5}, "masked", "bf16"),
    *(("sample", {"top_k": 9, "top_p": 0.75, "sorted": s}, "signed", "f16") for s in (0, 1)),
    ("moe_route", {"renormalize": 0, "expert_groups": 4, "kept_groups": 2}, "shifted", "f32"),
    (
        "moe_route",
        {"sigmoid": 1, "biased": 1, "expert_groups": 6, "kept_groups": 3, "scale": 2.5},
        "signed",
        "bf16",
    ),
    ("grouped_matmul", {"m": 300, "n": 133, "k": 131, "experts": 9}, "signed", "f16"),
    ("matmul", {"alpha": -0.75}, "normal", "f16"),
    ("dense", LONG, "signed", "bf16"),
    ("matmul_bias_relu_sum", {"m": 300, "n": 500}, "signed", "f16"),
    ("matmul_bias_relu_sum", LONG, "exact", "bf16"),
    *(
        (op, {"heads": 6, "kv_heads": kv_heads, "kv_len": 133}, "signed", "f32")
        for op in ("attention_scores", "weighted_sum")
        for kv_heads in (1, 2)
    ),
    ("attention", {"heads": 6, "kv_heads": 2, "kv_cap": 20}, "peaked", "f16"),
    ("paged_attention", {"kv_heads": 2, "q_max": 7, "scale": 0.4}, "large", "f16"),
    ("paged_attention", {"q_max": 3, "window": 5, "softcap": 2.0, "base2": 1}, "peaked", "f32"),
    ("paged_attention", {"has_sinks": 1, "k_scale": 0.5, "v_scale": 3.0}, "normal", "bf16"),
    ("paged_attention", {"seqs": 30, "min_len": 0}, "shifted", "f32"),
    ("mla_decode", {"heads": 19, "scale": 0.2, "base2": 1}, "peaked", "bf16"),
    ("kv_append", {"k_scale": 0.3, "v_scale": 2.0}, "outliers", "f16"),
    *(
        ("paged_attention", {"dim": 12, "kv_heads": 2, "k_pack": 4}, pattern, "f32")
        for pattern in ("large", "shifted")
    ),
    ("kv_append", {"dim": 12, "k_pack": 4}, "normal", "bf16"),
    ("merge_attention", {"tokens": 40, "empty_lse": -5e4}, "normal", "f32"),
    ("merge_attention", {"tokens": 40}, "large", "f16"),
    ("merge_attention", {"tokens": 40, "base2": 1}, "shifted", "f32"),
    *training_oracles.VARIANTS,
    ("attention", {"causal": 1}, "shifted", "f32"),
    ("attention", {"q_len": 70, "kv_len": 150, "kv_heads": 1, "causal": 1}, "large", "f32"),
    *(("conv2d", {name: value}, "signed", "f32") for name, value in CONV_OPTIONS.items()),
    *(("conv2d", {**CONV_OPTIONS, "nchw": nchw}, "signed", "f32") for nchw in (0, 1)),
    *(
        ("conv2d", {"height": 15, "width": 16, "channels": 23, "nchw": nchw}, "exact", "f16")
        for nchw in (0, 1)
    ),
    *(("matmul_i2s", LONG, pattern, "i8") for pattern in ("signed", "saturated")),
    *(
        (f"quantize_{name}", {"n": 8192}, pattern, "f32")
        for name in FORMATS
        for pattern in ("exact", "tiny", "zeros", "outliers", "shifted")
    ),
    *(
        (f"dequantize_{name}", {}, pattern, "f32")
        for name in FORMATS | READ_FORMATS
        for pattern in ("tiny", "large", "zeros")
    ),
    *((f"matvec_{name}", {}, "exact", "f32") for name in FORMATS | READ_FORMATS),
    ("quantize_fp8", {"group": 8, "eps": 1e-3}, "zeros", "f16"),
    ("quantize_fp8", {"group": 16, "group_rows": 4, "ue8m0": 1}, "ties", "f32"),
    ("quantize_fp8", {"group_rows": 6, "scale_ub": 2.0, "fp8_max": 240.0}, "outliers", "bf16"),
    ("quantize_fp8", {"group_rows": 3, "fixed_scale": 0.003}, "normal", "f32"),
    ("matmul_fp8", {**LONG, "group_n": 128, "group_k": 128}, "signed", "bf16"),
    ("matmul_fp8", {"group_m": 5, "group_n": 3, "group_k": 7}, "tiny", "f16"),
    ("matmul_w4", {"m": 131, "n": 133, "group": 24, "symmetric": 1}, "signed", "bf16"),
    ("matmul_w4", {"packing": 1, "zero_offset": 1, "act_order": 1, "group": 32}, "large", "f16"),
    ("matmul_w4", {"packing": 2, "group": 64}, "exact", "f32"),
]


def test_every_op_has_an_oracle_and_a_case():
    sources = "".join(path.read_text() for path in ROOT.glob("reference/*.c"))
    assert set(ORACLES) == set(SMALL_CASES) == set(re.findall(r"OP_DEFINE\((\w+)\)", sources))


@pytest.mark.parametrize(("op", "changes", "pattern", "dtype"), VARIANTS, ids=str)
def test_reference_agrees_with_oracle(tlbench, op, changes, pattern, dtype):
    case = dump_case(tlbench, op, pattern=pattern, dtype=dtype, **changes)
    oracle = ORACLES[op]
    names = oracle.__code__.co_varnames[: oracle.__code__.co_argcount]
    known = {**case.params, **case.inputs}
    wanted = oracle(**{name: known[name] for name in names if name in known})
    wanted = wanted if isinstance(wanted, dict) else dict.fromkeys(case.outputs, wanted)
    assert wanted.keys() == case.outputs.keys()
    # A real parameter may be rounded to f32 on its way, as a kernel receives it.
    # The gguf package rounds q4_K's differences to f32.
    rounding = 1e-7 if "eps" in names or op.endswith("q4_K") else 1e-10
    # The inputs that a forward pass saves are f32 too, and the oracles do without them.
    rounding = 1e-6 if {"rstd", "lse"} & case.inputs.keys() else rounding
    for name, values in wanted.items():
        finite = np.isfinite(values)
        assert (finite | (np.isneginf(values) & (name == "lse"))).all()
        assert np.any(values)
        assert case.outputs[name].shape == values.shape
        allowed = rounding * np.abs(values[finite]).max()
        np.testing.assert_allclose(case.outputs[name], values, rtol=0, atol=allowed)
