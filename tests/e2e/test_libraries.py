"""Host functions, built libraries, Python kernels and baselines."""

import subprocess

import pytest
from conftest import ROOT, TORCH

HEADER = "op: add\nargs: a, b, y, n\n"
SOURCE = """#include <stdio.h>
#include <tlbench.h>
int add(const tlbench_call *call) {
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    float *y = call->args[2].pointer;
    int64_t n = call->args[3].integer;
    BEFORE;
    for (int64_t i = 0; i < n; i++) y[i] = a[i] + b[i];
    AFTER;
    return 0;
}
"""
SMALL = ("--set", "n=1000", "--format", "json")


def host_function(tlbench, before="", after=""):
    body = SOURCE.replace("BEFORE", before).replace("AFTER", after)
    return tlbench.write("add.c", f"/* tlbench\n{HEADER}*/\n{body}")


def python_kernel(tlbench, body):
    return tlbench.write("add.py", f"# tlbench\n# op: add\nimport torch\n\n{body}\n")


def test_the_library_example_is_checked_and_timed(tlbench):
    tlbench.copy_example("library")
    tlbench("check", "blas_add.c", "--quick", code=0)
    own = tlbench("run", "blas_add.c", "--kernel", "none", *SMALL, code=0).results[0]
    assert own["tier"] == "library" and own["median_ns"] > 0


@pytest.mark.parametrize(
    "before, after, status, words",
    [
        ("", "y[n] = 0", "fail", "past the end"),
        ("", "((float *)a)[0] = 7", "fail", "input"),
        ("n--", "", "fail", "never written"),
        ('sprintf(call->message, "no handle"); return 5', "", "crash", "no handle"),
        ("*(volatile int *)0 = 1", "", "crash", "Segmentation"),
        ("undeclared = 1", "", "build_error", "undeclared"),
    ],
)
def test_a_host_function_has_the_guards_of_a_kernel(tlbench, before, after, status, words):
    done = tlbench("check", host_function(tlbench, before, after), *SMALL, code=1)
    assert done.failures[0]["status"] == status and words in done.failures[0]["reason"]


@pytest.mark.parametrize("n", [1000, 4_000_000])
@pytest.mark.parametrize(
    "before, after",
    [
        ("if (y[0] > -9 && y[0] < 9) return 0", ""),
        (
            "static float kept[4000000]; static int has; if (has) a = b = kept",
            "for (int64_t i = 0; !has && i < n; i++) kept[i] = y[i] / 2; has = 1",
        ),
    ],
    ids=["trusts its output", "keeps its answer"],
)
def test_a_function_that_shirks_later_launches(tlbench, before, after, n):
    path = host_function(tlbench, before, after)
    tlbench("run", path, "--set", f"n={n}", "--kernel", "none", code=1)


def test_a_function_that_skips_everything_is_no_pass(tlbench):
    tlbench("check", host_function(tlbench, "return TLBENCH_SKIP"), *SMALL, code=3)


def test_a_built_library(tlbench):
    tlbench.write("add.c", SOURCE.replace("BEFORE", "").replace("AFTER", ""))
    build = ["cc", "-shared", "-fPIC", f"-I{ROOT}/include", "add.c", "-o", "libadd.so"]
    subprocess.run(build, cwd=tlbench.folder, check=True)
    assert "libadd.yaml" in tlbench("check", "libadd.so", code=2).err
    tlbench.write("libadd.yaml", HEADER + "entry: add\n")
    tlbench("check", "libadd.so", *SMALL, code=0)
    tlbench.write("libadd.yaml", HEADER + "entry: sum\n")
    reason = tlbench("check", "libadd.so", *SMALL, code=1).failures[0]["reason"]
    assert "libadd.so exports no function" in reason and "sum" in reason


@pytest.mark.parametrize(
    "kernel, backend",
    [("matmul/openblas", "cpu"), ("sum_squares/openblas", "cpu"), ("matvec/clblast", "opencl")],
)
def test_blas_baselines_pass(tlbench, kernel, backend):
    tlbench.need(backend)
    tlbench("check", kernel, "--quick", "--dtype", "f32", code=0)


def test_pytorch_baselines_pass(tlbench):
    flags = ("--suite", "smoke", "--baselines", "--backend", "cpu", "--dtype", "f32", "--no-time")
    done = tlbench("run", *flags, "--format", "json", env=TORCH, code=0)
    ran = {r["op"] for r in done.results if "pytorch" in r["kernel"] and r["status"] == "pass"}
    assert ran >= {"add", "softmax", "layernorm", "rope", "matmul", "conv2d", "attention_scores"}
    skipped = [r for r in done.results if "pytorch" in r["kernel"] and r["status"] == "skip"]
    skipped = [r for r in skipped if not r["reason"].startswith("requires")]  # of another's options
    lacks = ("has no attribute", "has no f8e4m3")  # only what an old PyTorch lacks
    assert all(any(words in r["reason"] for words in lacks) for r in skipped)


def test_kernels_are_shown_against_the_best_baseline(tlbench):
    flags = ("--op", "matmul", "--set", "m=64,n=64,k=64", "--backend", "cpu", "--baselines")
    done = tlbench("run", *flags, "--format", "json", env={"TLBENCH_PYTHON": "/missing"}, code=0)
    by_name = {r["kernel"]: r for r in done.results}
    assert "/missing does not run" in by_name["matmul/pytorch"]["reason"]
    own, peer = by_name["matmul/cpu"], by_name["matmul/openblas"]
    assert own["baseline_ratio"] == pytest.approx(peer["median_ns"] / own["median_ns"])
    assert "vs lib" in tlbench("report", code=0).out


def test_the_python_example(tlbench):
    tlbench.copy_example("python")
    tlbench("check", "rmsnorm.py", "--quick", "--backend", "cpu", env=TORCH, code=0)


@pytest.mark.parametrize(
    "body, code, words",
    [
        ("def add(a, b, y):\n    torch.add(a, b, out=y)", 0, ""),
        ("def add(a, b):\n    return a - b", 1, "wrong"),
        ("def add(a, b):\n    a += b\n    return a", 1, "input"),
        ("def add(a, b):\n    return (a + b).double()", 1, "returned torch.float64"),
        ("def add(a, b):\n    return a + 1 / 0", 1, "add.py:6: ZeroDivisionError"),
    ],
)
def test_python_kernels(tlbench, body, code, words):
    path = python_kernel(tlbench, body)
    flags = ("--kernel", "none", "--backend", "cpu", *SMALL)
    (result,) = tlbench("run", path, *flags, env=TORCH, code=code).results
    assert words in (result["reason"] or "") and bool(result["median_ns"]) == (code == 0)
    assert ("Traceback" in (result["detail"] or "")) == ("Error" in words)
