"""The built-in kernels on tiles: as plain arithmetic on PoCL, and compiled for matrix units."""

import pytest

IMAGE = "batch=2,height=9,width=7,filters=70,kh=3,kw=3,stride=2,pad=1"
# Each has ragged edges. A large `fill` makes them split their sums, as on a large card.
CASES = [
    ("matmul/tiles", "m=70,n=137,k=1000,trans_a=0,trans_b=1,batch=2", "fill=64"),
    ("matmul/tiles", "m=136,n=200,k=75,trans_a=1,trans_b=0,batch=1", "fill=1"),
    ("dense/tiles", "m=33,n=67,k=1003", "fill=64"),
    ("dense/few_rows", "m=19,n=37,k=1120", "TEAMS=4"),
    ("conv2d/tiles", f"{IMAGE},channels=104", "fill=64"),
    ("conv2d/tiles", f"{IMAGE},channels=3", "fill=1"),
    ("attention/tiles", "batch=1,heads=2,q_len=70,kv_len=90,dim=72,causal=1", "fill=1"),
    ("attention/tiles", "batch=2,heads=6,kv_heads=2,q_len=2,kv_len=700,dim=48,causal=1", "fill=64"),
]


@pytest.mark.parametrize(("kernel", "sizes", "setting"), CASES)
def test_plain_tiles_are_right(tlbench, kernel, sizes, setting):
    tlbench.need("opencl")
    where = ("--backend", "opencl", "--dtype", "bf16", "--no-time", "-D", "ANYWHERE=1")
    tlbench("run", kernel, "--kernel", "none", "--set", sizes, "-D", setting, *where, code=0)


@pytest.mark.parametrize(("arch", "case"), [("sm_80", 1), ("sm_80", 7), ("gfx90a", 3)])
def test_they_compile_for_cards(tlbench, arch, case):
    kernel, sizes, setting = CASES[case]
    args = ("--compile-only", "--arch", arch, "--dtype", "f16", "--quick", "-D", "ANYWHERE=1")
    done = tlbench("check", kernel, "--set", sizes, "-D", setting, *args)
    if done.code == 3:
        pytest.skip("the compiler is missing")
    assert done.code == 0, str(done)


@pytest.mark.parametrize(("arch", "code"), [("sm_75", 3), ("sm_80", 0)])
def test_they_are_only_chosen_for_matrix_units(tlbench, arch, code):
    line = ("check", "dense/few_rows", "--set", "m=8,n=8,k=32", "--dtype", "f16", "--compile-only")
    if tlbench(*line, "--arch", arch, "-D", "ANYWHERE=1").code == 3:
        pytest.skip("no CUDA toolkit")
    tlbench(*line, "--arch", arch, code=code)


@pytest.mark.parametrize(
    ("dtype", "local", "message"),
    [("f32", 32, "tiles need the dtype f16 or bf16"), ("f16", 48, "a multiple of 32")],
)
def test_misuse_is_named(tlbench, dtype, local, message):
    tlbench.need("opencl")
    path = tlbench.write(
        "my.tl",
        f"/* tlbench\nop: silu\ndtype: {dtype}\nargs: x, y\ngroups: 1\nlocal: {local}\n*/\n"
        "kernel void f(in T x[], out T y[]) { sum_tile t = zero_tile(); }\n",
    )
    assert message in tlbench("check", path, "--backend", "opencl", "--set", "n=8", code=1).out
