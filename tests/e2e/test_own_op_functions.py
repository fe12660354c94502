"""What an op can say beside its reference: verify, structures, unused, work and its backward."""

import sys

import numpy as np
import pytest
from conftest import ROOT, TORCH

NUMPY = {"TLBENCH_PYTHON": sys.executable}
JSON = ("--backend", "cpu", "--format", "json")


def write(tlbench, op, functions, body="y[i] = x[i];", args="x, y, n", types=("float", "float")):
    """An op, and a host function whose arguments start with x, y and n."""
    tlbench.write("op.py", f"import numpy as np\nOP = {op!r}\n{functions}\n")
    tlbench.write(
        "k.c",
        f"""/* tlbench\nop: ./op.py\ndtype: f32\nargs: {args}\n*/\n#include <tlbench.h>
        int f(const tlbench_call *call) {{
            {types[0]} *x = call->args[0].pointer;
            {types[1]} *y = call->args[1].pointer;
            for (int i = 0, n = call->args[2].integer; i < n; i++) {{ {body} }}
            return 0;
        }}""",
    )


def run(tlbench, *flags, code, sizes="n=5000"):
    return tlbench("run", "k.c", "--set", sizes, "--no-time", *JSON, *flags, env=NUMPY, code=code)


COPY = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}
ARGSORT = {"inputs": {"x": "n"}, "outputs": {"y": "i32[n]"}}
RANK = (
    "int r = 0; for (int j = 0; j < n; j++) r += x[j] < x[i] || (x[j] == x[i] && j > i); y[r] = i;"
)
IS_PERMUTATION = "(np.sort(y) == np.arange(y.size)).all()"


@pytest.mark.parametrize(
    "verdict, code",
    [
        (f"(x[y] == np.sort(x)) & {IS_PERMUTATION}", 0),
        ("np.ones(y.shape, bool)", 3),
        ("x[y] == x[y]", 3),
        (IS_PERMUTATION, 3),
        ("x[y] == -np.sort(-x)", 1),
    ],
)
def test_verify_must_prove_that_it_can_fail(tlbench, verdict, code):
    functions = f"def verify(x, y): return {{'y': {verdict}}}"
    write(tlbench, ARGSORT, functions, RANK, types=("float", "int"))
    (result,) = run(tlbench, code=code, sizes="n=200").results
    assert (result["cause"] == "too weak") == (code == 3)


def test_verify_that_lets_nan_or_zeros_through(tlbench):
    functions = "def verify(x, y): return {'y': (y == 0) | ~(abs(y - x) > 1e-6)}"
    write(tlbench, COPY, functions)
    assert "all zeros" in run(tlbench, code=0).results[0]["warnings"]
    write(tlbench, COPY, functions, "if (i) y[i] = x[i];")
    assert run(tlbench, code=1).failures[0]["cause"] == "unwritten"


def test_a_random_reference_may_stand_beside_verify(tlbench):
    functions = "def reference(x): return np.random.rand(x.size)\n"
    write(tlbench, COPY, functions + "def verify(x, y): return {'y': y == x}")
    run(tlbench, code=0)


@pytest.mark.parametrize(
    "more, functions, code, words",
    [
        ({}, "def verify(x, y): return y == x", 3, "must be a dict"),
        ({}, "def verify(x, y): return {}", 3, "judges nothing"),
        ({}, "def verify(x, y): return {'y': y - x}", 3, "not as booleans"),
        ({}, "def verify(x, y): return {'y': (y == x)[:7]}", 3, "the shape (7,)"),
        ({}, "def verify(x, y): return {'z': y == x}", 3, "'z' is unknown"),
        ({}, "def verify(x, z): return {}", 2, "verify()'s argument 'z'"),
        (
            {"outputs": {"y": "n", "z": "n"}},
            "def verify(y): return {'y': y > 0}",
            3,
            "missing for z",
        ),
        ({}, "def unused(x): return {'y': x > 0}", 3, "'y' is unknown"),
        ({}, "def flops(x): return x", 3, "one finite number"),
        ({"ties": "x"}, "", 2, "the output 'x' is unknown"),
        ({"structure": {"x": "permutaton"}}, "", 2, "permutation"),
        ({"structure": {"x": "distinct(3)"}}, "", 2, "write distinct(low, high)"),
        ({"structure": {"x": "distinct(0, 9)"}}, "", 2, "requires (n) <= (9) - (0) + 1"),
        ({"structure": {"x": "offsets(x)"}}, "", 2, "an earlier input"),
        ({"structure": {"x": "permutation"}, "ranges": {"x": (0, 1)}}, "", 2, "a range too"),
    ],
)
def test_a_mistake_in_the_op_is_named(tlbench, more, functions, code, words):
    functions += "" if "verify" in functions else "\ndef reference(x): return x"
    args = "x, y, n, z" if "outputs" in more else "x, y, n"
    write(tlbench, COPY | more, functions, args=args)
    assert words in run(tlbench, code=code).err


def dumped(tlbench, seed, sizes):
    run(tlbench, "--dump", f"dump{seed}", "--seed", seed, code=0, sizes=sizes)
    (folder,) = (tlbench.folder / f"dump{seed}").iterdir()
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


def test_structured_inputs(tlbench):
    structure = {
        "order": "permutation",
        "pages": "distinct(5, 2000000000)",
        "experts": "distinct_in_row(0, n + 1)",
        "edges": "sorted(-3, 900)",
        "lens": "lengths(1, 100)",
        "parts": "split(total)",
        "starts": "offsets(total, 2)",
        "ends": "offsets(lens)",
    }
    shapes = {name: "i32[rows, n]" for name in structure} | {"ends": "i32[rows * n + 1]"}
    op = COPY | {"inputs": {"x": "n"} | shapes, "structure": structure}
    write(tlbench, op, "def reference(x): return x", args="x, y, n, " + ", ".join(structure))
    got, other = (dumped(tlbench, seed, "rows=20,n=13,total=400") for seed in (1, 2))
    assert all((got[name] != other[name]).any() for name in structure)
    assert (np.sort(got["order"]) == np.arange(13)).all() and len(
        np.unique(got["order"], axis=0)
    ) == 20
    assert np.unique(got["pages"]).size == 260 and got["pages"].min() >= 5
    assert np.diff(np.sort(got["experts"])).all() and set(got["experts"].flat) == set(range(15))
    assert (np.diff(got["edges"]) >= 0).all() and -3 <= got["edges"].min() < got[
        "edges"
    ].max() <= 900
    assert (got["lens"].min(), got["lens"].max()) == (1, 100)
    assert (
        (got["parts"].sum(1) == 400).all() and got["parts"].min() == 0 and got["parts"].max() > 200
    )
    assert (got["starts"][:, [0, -1]] == [0, 400]).all() and np.diff(got["starts"]).min() == 2
    assert got["ends"].tolist() == [0, *np.cumsum(got["lens"])]


@pytest.mark.parametrize("source", ["rng", "np.random"])
def test_random_numbers_in_adjust_follow_the_seed(tlbench, source):
    adjust = f"def adjust(rng, n): return {{'x': {source}.permutation(n)}}"
    write(tlbench, COPY, f"def reference(x): return x\n{adjust}")
    hashes = [run(tlbench, "--seed", seed, code=0).results[0]["input_hash"] for seed in (1, 1, 2)]
    assert hashes[0] == hashes[1] != hashes[2]


def test_unused_elements_get_nan_and_then_huge_values(tlbench):
    functions = (
        "def reference(x): return np.maximum(x, 0)\ndef unused(n): return {'x': np.arange(n) >= 9}"
    )
    write(tlbench, COPY, functions, "y[i] = i < 9 && x[i] > 0 ? x[i] : 0;")
    run(tlbench, code=0)
    write(tlbench, COPY, functions, "y[i] = x[i] > 0 ? x[i] : 0;")
    assert "x holds poison" in run(tlbench, code=1).failures[0]["detail"]


RAGGED = """import numpy as np
OP = {"inputs": {"x": "rows, 16", "lens": "i32[rows]", "twice": "rows, 16"},
      "outputs": {"y": "rows"}, "ranges": {"lens": (1, 16)}, "patterns": "normal"}
def adjust(x): return {"twice": 2 * x}
def reference(x, lens): return np.where(np.arange(16) < lens[:, None], x.clip(0), 0).sum(-1)
"""


@pytest.mark.parametrize(
    "terms, declared, code",
    [
        ("np.where(live, x.clip(0), 0)", "", 0),
        ("np.where(live, twice.clip(0) / 2, 0)", "", 0),
        ("live * x.clip(0)", "", 1),
        ("live * x.clip(0)", "def unused(): return {}", 0),
    ],
    ids=["selects", "uses a help", "multiplies", "declares none"],
)
def test_elements_that_the_reference_never_reads_get_nan(tlbench, terms, declared, code):
    tlbench.write("op.py", RAGGED + declared)
    kernel = "# tlbench\n# op: ./op.py\n# define: {TLBENCH_ARRAYS: numpy}\nimport numpy as np\n"
    kernel += "def f(x, lens, twice, y):\n    live = np.arange(16) < lens[:, None]\n"
    tlbench.write("k.py", f"{kernel}    y[:] = ({terms}).sum(-1)\n")
    flags = ("--set", "rows=3", "--dtype", "f32", "--backend", "cpu", "--format", "json")
    failures = tlbench("check", "k.py", *flags, env=NUMPY, code=code).failures
    assert all("`def unused(): return {}`" in failure["detail"] for failure in failures)


@pytest.mark.parametrize(
    "body, code", [("if (i < 9) y[i] *= 2;", 0), ("y[i] = i < 9 ? 2 * y[i] : 1;", 1)]
)
def test_unused_elements_of_an_updated_tensor_may_keep_their_poison(tlbench, body, code):
    op = {"inputs": {"x": "n", "y": "n"}, "outputs": {"y": "n"}}
    functions = "def reference(y, n): return y * (1 + (np.arange(n) < 9))\n"
    write(tlbench, op, functions + "def unused(n): return {'y': np.arange(n) >= 9}", body)
    run(tlbench, code=code)


@pytest.mark.parametrize(
    "kernel, sizes",
    [
        ("paged_sum_selects", "seqs=6,pages=9,dim=8"),
        ("segment_argmax_last_of_equals", "segments=9,n=700"),
    ],
)
def test_the_work_of_a_timed_case_follows_its_data(tlbench, kernel, sizes):
    tlbench.need("opencl")
    path = ROOT / f"tests/kernels/right/{kernel}.cl"
    flags = ("--set", sizes, "--backend", "opencl", "--format", "json", "--dump", "dump")
    (result,) = tlbench("run", path, *flags, env=NUMPY, code=0).results
    (folder,) = (tlbench.folder / "dump").iterdir()
    tensors = {
        path.stem: np.load(path) for path in folder.glob("*.npy") if "expected" not in path.stem
    }
    used = sum(t.nbytes - 4 * np.isnan(t).sum() for t in tensors.values())
    if "lens" in tensors:
        assert result["flops"] == 2 * 8 * tensors["lens"].sum()
        used -= 4 * (tensors["table"] < 0).sum()
    else:
        assert result["flops"] == 700
    assert result["median_ns"] > 0 and result["bytes"] == pytest.approx(used)


SOFTMAX = """import torch
OP = {"inputs": {"x": "n", "w": "n"}, "outputs": {"y": "n"}, "gradients": "x", "saved": "y"}
def reference(x, w): return (x * w).softmax(0)
"""
BY_HAND = (
    "# tlbench\n# op: ./op.py#backward\ndef f(w, y, dy): return w * y * (dy - (dy * y).sum())\n"
)
BY_AUTOGRAD = """# tlbench\n# op: ./op.py#backward
def f(x, w, dy, dx):
    (x.requires_grad_() * w).softmax(0).backward(dy)
    dx.copy_(x.grad)
"""


def test_the_backward_of_an_op_and_autograd_in_a_kernel(tlbench):
    tlbench.write("op.py", SOFTMAX)
    files = {"hand.py": BY_HAND, "auto.py": BY_AUTOGRAD, "bad.py": BY_HAND.replace("w * y", "y")}
    names = [tlbench.write(*item) for item in files.items()]
    done = tlbench("run", *names, "--set", "n=300", "--no-time", *JSON, env=TORCH, code=1)
    found = {r["kernel"]: (r["op"], r["status"]) for r in done.results}
    assert found == {n: ("op_backward", "fail" if n == "bad.py" else "pass") for n in files}


def test_a_numpy_reference_has_no_backward(tlbench):
    write(tlbench, COPY, "def reference(x): return x")
    done = tlbench("new", "./op.py#backward", "--lang", "cuda", env=NUMPY, code=2)
    assert "needs a reference in PyTorch" in done.err


RAISES = """# tlbench\n# op: add
import os
with open("starts", "a") as starts:
    starts.write(f"{os.getpid()}\\n")
def f(a, b):
    if len(a) % 2:
        raise ValueError("\\n".join(f"line {i} of a long story {'.' * 60}" for i in range(60)))
    return a + b
"""


def test_an_exception_is_shown_whole_and_keeps_the_interpreter(tlbench):
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [1, 3, 5, 7, 9, 10]}}]")
    flags = ("--suite", "s.yaml", "--kernel", "none", "--no-time", "--backend", "cpu")
    done = tlbench("run", tlbench.write("k.py", RAISES), *flags, env=TORCH, code=1)
    assert all(
        words in done.out
        for words in ("Traceback", "line 0 of", "line 59 of", "k.py on cpu:0, 5 cases")
    )
    assert len(set((tlbench.folder / "starts").read_text().split())) == 1
