"""Ops that users define in C or Python."""

import sys

import pytest
from conftest import TORCH

NUMPY = {"TLBENCH_PYTHON": sys.executable}
ON_OPENCL = ("--backend", "opencl", "--quick")


@pytest.fixture
def example(tlbench):
    tlbench.need("opencl")
    tlbench.copy_example("own_op")

    def edit(name, old, new):
        source = (tlbench.folder / name).read_text()
        assert old in source
        tlbench.write(name, source.replace(old, new))

    return edit


def test_a_python_op_with_two_outputs_in_under_60_lines(tlbench, example):
    files = [tlbench.folder / name for name in ("add_norm.py", "add_norm.tl")]
    assert sum(len(path.read_text().splitlines()) for path in files) < 60
    tlbench("check", "add_norm.tl", *ON_OPENCL, env=NUMPY, code=0)
    tlbench.write("s.yaml", "cases: [{op: ./add_norm.py, params: {rows: 3, cols: 500}}]")
    flags = ("--suite", "s.yaml", "--backend", "opencl", "--format", "json")
    (result,) = tlbench("run", "add_norm.tl", *flags, env=NUMPY, code=0).results
    assert result["op"] == "add_norm" and result["median_ns"] > 0
    example("add_norm.py", "total * w", "total * w * 2")
    assert "add_norm.py has changed" in tlbench("replay", result["id"], env=NUMPY, code=1).err


@pytest.mark.parametrize(
    "old, new, output",
    [
        ("store(total, i, sum)", "store(total, i, sum * 1.001f)", "total"),
        (" + eps)", ")", "y"),
        ("float(cols) +", "float(max(cols - 1, 1)) +", "y"),
    ],
)
def test_the_default_scale_catches_small_faults(tlbench, example, old, new, output):
    example("add_norm.tl", old, new)
    flags = (*ON_OPENCL, "--dtype", "f32", "--fail-fast", "--format", "json")
    done = tlbench("check", "add_norm.tl", *flags, env=NUMPY, code=1)
    assert done.failures[0]["reason"].startswith(f"{output}:")


@pytest.mark.parametrize(
    "kind, reference, kernel, code, words",
    [
        ("i32", "x * 0 + 10**6", "1000000", 0, "PASS"),
        ("i32", "x * 0 + 10**6", "1000001", 1, "wrong"),
        ("i64", "x * 0 + 2**60", "(1L << 60) + 1", 3, "2^53"),
        ("i64", "np.full(x.shape, 2**60)", "(1L << 60) + 1", 1, "0x1000000000000001"),
        ("f32", "np.log(x - 50)", "NAN", 3, "NaN everywhere"),
    ],
)
def test_outputs_that_a_tolerance_would_let_through(tlbench, kind, reference, kernel, code, words):
    op = f'OP = {{"inputs": {{"x": "n"}}, "outputs": {{"y": "{kind}[n]"}}}}'
    tlbench.write("op.py", f"import numpy as np\n{op}\ndef reference(x): return {reference}\n")
    c_type = {"i32": "int", "i64": "long", "f32": "float"}[kind]
    tlbench.write(
        "k.c",
        f"""/* tlbench\nop: ./op.py\nargs: y, n\n*/\n#include <math.h>\n#include <tlbench.h>
        int f(const tlbench_call *call) {{
            for (int i = 0; i < call->args[1].integer; i++)
                (({c_type} *)call->args[0].pointer)[i] = {kernel};
            return 0;
        }}""",
    )
    assert words in tlbench("run", "k.c", "--set", "n=50", env=NUMPY, code=code).out


@pytest.mark.parametrize(
    "reference",
    ["np.where(seen, x / 8, -1e9)", "x / 8 + np.where(seen, 0, -1e9)"],
    ids=["replaced", "added"],
)
@pytest.mark.parametrize("divisor, code", [(8, 0), (8.01, 1)])
def test_a_mask_hides_no_error_beside_it(tlbench, reference, divisor, code):
    tlbench.write(
        "op.py",
        'import numpy as np\nOP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}\n'
        f"def reference(x):\n    seen = np.arange(x.size) < 5\n    return {reference}\n",
    )
    tlbench.write(
        "k.c",
        f"""/* tlbench\nop: ./op.py\nargs: x, y, n\n*/\n#include <tlbench.h>
        int f(const tlbench_call *call) {{
            float *x = call->args[0].pointer, *y = call->args[1].pointer;
            for (int i = 0; i < call->args[2].integer; i++)
                y[i] = i < 5 ? x[i] / {divisor} : -1e9;
            return 0;
        }}""",
    )
    tlbench("run", "k.c", "--set", "n=500", "--no-time", env=NUMPY, code=code)


def test_a_pytorch_reference(tlbench, example):
    example("add_norm.py", "import numpy as np", "import torch as np")
    example("add_norm.py", "axis=-1, keepdims=True", "-1, True")
    flags = ("--set", "rows=4,cols=77", "--backend", "opencl", "--dtype", "f32")
    tlbench("check", "add_norm.tl", *flags, env=TORCH, code=0)


def test_a_c_op_with_an_integer_input(tlbench, example):
    tlbench("check", "embedding.cl", *ON_OPENCL, code=0)
    example("embedding.cl", "ids[i / width]", "min(ids[i / width], 40)")
    tlbench("check", "embedding.cl", *ON_OPENCL, code=1)


@pytest.mark.parametrize(
    "name, old, new, code, words",
    [
        ("add_norm.py", '"weights"', '"wieghts"', 2, "did you mean 'weights'"),
        ("add_norm.py", "import numpy", "import nompy", 2, "ModuleNotFoundError"),
        ("add_norm.py", "x + residual", "x + residual[1000000]", 3, "IndexError at line 18"),
        ("add_norm.py", "return total, ", "return ", 3, "returned 1 values"),
        ("add_norm.py", "x + residual", "np.float32(x + residual)", 3, "must compute in float64"),
        ("embedding.c", "op_int(c, WIDTH);", "op_int(c, WIDTH)", 2, "does not compile"),
        ("embedding.c", "OP_DEFINE(embedding)", "op_definition other", 2, "defines no op"),
    ],
)
def test_a_faulty_op_is_named_and_never_a_pass(tlbench, example, name, old, new, code, words):
    example(name, old, new)
    kernel = "add_norm.tl" if name.endswith(".py") else "embedding.cl"
    done = tlbench("check", kernel, *ON_OPENCL, env=NUMPY, code=code)
    assert words in done.err and name in done.err
