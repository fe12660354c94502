"""The options of attention and RoPE that few kernels take: against NumPy, and in headers."""

import numpy as np
import pytest
from attention_oracles import attend
from dumps import dump_case


@pytest.mark.parametrize(
    "options",
    [
        {"causal": 1, "window": 4, "scale": 0.4},
        {"causal": 0, "window": 3, "softcap": 2.0, "base2": 1},
        {"causal": 1, "has_sinks": 1, "kv_heads": 1},
    ],
    ids=str,
)
def test_attention_agrees_with_numpy(tlbench, options):
    case = dump_case(tlbench, "attention", pattern="normal", **options)
    known = {
        name: value for name, value in options.items() if name not in ("has_sinks", "kv_heads")
    }
    known = {"scale": None, "sinks": case.inputs.get("sinks")} | known
    parts = [
        attend(*each, **known) for each in zip(*(case.inputs[name] for name in "qkv"), strict=True)
    ]
    for name, wanted in zip(("o", "lse"), zip(*parts, strict=True), strict=True):
        np.testing.assert_allclose(case.outputs[name], np.stack(wanted), rtol=0, atol=1e-10)


def llama3(plain):
    wavelength = 2 * np.pi / plain
    smooth = (8192 / wavelength - 1) / (4 - 1)
    between = (1 - smooth) * plain / 8 + smooth * plain
    return np.select([wavelength < 8192 / 4, wavelength > 8192], [plain, plain / 8], between)


def yarn(plain, truncate):
    turns = 4096 * plain / (2 * np.pi)
    low, high = np.interp(-np.log([32, 1]), -np.log(turns), np.arange(len(plain)))
    ends = [np.floor(low), np.ceil(high)] if truncate else [low, high]
    return plain * np.interp(np.arange(len(plain)), ends, [1, 1 / 40])


YARN = {"yarn_factor": 40.0, "original_len": 4096}


@pytest.mark.parametrize(
    ("options", "scaled", "gain"),
    [
        ({"rotary_dim": 24, "has_positions": 1}, lambda plain: plain, 1),
        ({"linear_factor": 8.0}, lambda plain: plain / 8, 1),
        ({"llama3_factor": 8.0}, llama3, 1),
        (YARN, lambda plain: yarn(plain, True), 1 + 0.1 * np.log(40)),
        (YARN | {"yarn_truncate": 0, "mscale": 1.0}, lambda plain: yarn(plain, False), 1),
    ],
)
def test_rope_agrees_with_numpy(tlbench, options, scaled, gain):
    case = dump_case(tlbench, "rope", dim=64, pos=900, **options)
    pairs = options.get("rotary_dim", 64) // 2
    places = case.inputs["positions"] if "has_positions" in options else np.arange(5)
    angles = np.outer(900 + places, scaled(1e4 ** (-np.arange(pairs) / pairs)))
    real, imaginary, rest = np.split(case.inputs["x"], [pairs, 2 * pairs], axis=-1)
    turned = gain * (real + 1j * imaginary) * np.exp(1j * angles)[:, None]
    wanted = np.concatenate([turned.real, turned.imag, rest], axis=-1)
    np.testing.assert_allclose(case.expected, wanted, rtol=0, atol=1e-9)


@pytest.mark.parametrize("kernel", ["attention/cpu_options", "rope/cpu_options"])
def test_kernels_with_every_option_pass(tlbench, kernel):
    tlbench("check", kernel, "--quick", code=0)


def test_a_header_may_use_their_names_for_its_own(tlbench):
    header = "op: attention\nargs: o, lse, window\nlet: {window: 7}\ngroups: 1\nlocal: 1\n"
    header += "scratch: {lse: 'i32[11]'}"
    source = f"/* tlbench\n{header}\n*/\nkernel void f(global float *o, global int *l, int w) {{}}"
    tlbench.need("opencl")
    shown = tlbench(
        "check", tlbench.write("k.cl", source), "--dry-run", "--backend", "opencl", code=0
    )
    words = " ".join(shown.out.split())
    assert "window = 7" in words
    assert "i32[11]" in words
