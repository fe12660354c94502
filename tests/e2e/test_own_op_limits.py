"""What a user's op gets without asking: hard patterns, and a sound limit."""

import sys

import pytest
from conftest import ROOT, TORCH
from test_corpus import import_script

NUMPY = {"TLBENCH_PYTHON": sys.executable}
JSON = ("--backend", "cpu", "--format", "json")
C_TYPES = {"f32": "float", "i8": "signed char", "f16": "_Float16", "u8": "unsigned char"}


def write(tlbench, reference, kernel, kind="f32", more=""):
    """An op y[n] of x[n], and a host function for it. `more` goes into OP."""
    op = f'{{"inputs": {{"x": "n"}}, "outputs": {{"y": "{kind}[n]"}}, "dtypes": "f32", {more}}}'
    tlbench.write("op.py", f"import numpy as np\nOP = {op}\ndef reference(x):\n    {reference}\n")
    tlbench.write(
        "k.c",
        f"""/* tlbench\nop: ./op.py\nargs: x, y, n\n*/\n#include <math.h>\n#include <tlbench.h>
        int f(const tlbench_call *call) {{
            float *x = call->args[0].pointer, sum __attribute__((unused)) = 0;
            for (int i = 0; i < call->args[2].integer; i++)
                (({C_TYPES[kind]} *)call->args[1].pointer)[i] = {kernel};
            return 0;
        }}""",
    )


def check(tlbench, *flags, code, n=3000):
    return tlbench("check", "k.c", "--set", f"n={n}", *JSON, *flags, env=NUMPY, code=code)


def by_pattern(done):
    return {r["pattern"]: r["cause"] or r["status"] for r in done.results}


def test_hard_patterns_come_by_default_unless_the_op_lists_its_own(tlbench):
    reference, overflows = "return np.logaddexp(x, 0)", "log1pf(expf(x[i]))"
    write(tlbench, reference, overflows)
    found = by_pattern(check(tlbench, code=1))
    assert (found["signed"], found["large"]) == ("pass", "nan")
    write(tlbench, reference, overflows, more='"patterns": "signed, tiny"')
    assert by_pattern(check(tlbench, code=0)) == {"signed": "pass", "tiny": "pass"}


def test_explaining_a_failure_does_not_study_its_case_again(tlbench):
    write(tlbench, "open('calls', 'a').write('.'); return 2 * x", "x[i]")
    failure = check(tlbench, "--pattern", "signed", n=1, code=1).failures[0]
    assert failure["smallest"]
    assert len((tlbench.folder / "calls").read_text()) < 100  # one study takes about 70


@pytest.mark.parametrize(("factor", "code"), [(1, 0), (1.002, 1)])
def test_a_sum_over_several_dimensions_may_be_serial(tlbench, factor, code):
    op = '{"inputs": {"x": "n, n, n"}, "outputs": {"y": "n, n, n"}, "dtypes": "f32"}'
    tlbench.write("op.py", f"OP = {op}\ndef reference(x):\n    return x / (x * x).mean()\n")
    header = "# tlbench\n# op: ./op.py\n# define: {TLBENCH_ARRAYS: numpy}\n"
    body = f"return {factor} * x / ((x * x).cumsum()[-1] / x.size)"
    tlbench.write("k.py", f"{header}def k(x):\n    {body}\n")
    tlbench("check", "k.py", "--set", "n=50", "--pattern", "signed", env=NUMPY, code=code)


def test_a_pattern_counts_only_where_the_reference_suits_it(tlbench):
    reference = "assert np.abs(x).min() > 0; return x / np.sqrt(1 + x * x)"
    write(tlbench, reference, "x[i] / sqrtf(1 + x[i] * x[i])")
    done = check(tlbench, code=0)
    found = by_pattern(done)
    assert (found["masked"], found["zeros"], found["huge"]) == ("pass", "unfit", "advisory")
    assert found["large"] == "pass" and "Traceback" not in done.err
    assert "AssertionError" in check(tlbench, "--pattern", "zeros", code=3).err
    check(tlbench, "--pattern", "huge", code=1)


@pytest.mark.parametrize(
    "reference, right, wrong, kind",
    [
        ("np.where(x > 0.5, x, 0)", "x[i] > 0.5f ? x[i] : 0", "x[i] >= 0.5f ? x[i] : 0", "f32"),
        ("np.rint(x.clip(-99, 99))", "rintf(x[i])", "roundf(x[i])", "i8"),
        ("x", "x[i]", "x[i] + x[i] * 0x1p-23f", "f16"),
    ],
    ids=["threshold", "rounding", "cast"],
)
def test_an_exact_step_has_one_answer_at_a_tie(tlbench, reference, right, wrong, kind):
    for kernel, code in (right, 0), (wrong, 1):
        kernel = f"fmaxf(-99, fminf({kernel}, 99))" if kind == "i8" else kernel
        write(tlbench, f"return {reference}", kernel, kind)
        check(tlbench, "--pattern", "ties,signed", code=code)


def test_a_constant_that_f32_cannot_hold_is_no_exact_threshold(tlbench):
    write(tlbench, "return np.where(x > 0.1, x, 0)", "x[i] > 0.1f ? x[i] : 0")
    with open(tlbench.folder / "op.py", "a") as file:
        file.write("def adjust(x): return {'x': np.where(x > 0.9, 0.1, x)}\n")
    check(tlbench, "--pattern", "signed", code=0)


def test_a_tie_under_many_equal_maxima(tlbench):
    write(tlbench, "return np.rint(x.astype(float) / (np.abs(x).max() / 127))", "0", "i8")
    with open(tlbench.folder / "op.py", "a") as file:
        file.write("def adjust(x): return {'x': np.where(x > 0, 65504, 32752) / 128}\n")
    for answer, code in (63, 0), (64, 0), (65, 1):
        source = (tlbench.folder / "k.c").read_text().rsplit("[i] = ", 1)[0]
        tlbench.write("k.c", f"{source}[i] = x[i] > 400 ? 127 : {answer}; return 0; }}")
        check(tlbench, "--pattern", "signed", code=code)


def test_where_a_tie_may_be_inexact_the_failure_names_the_line(tlbench):
    reference = "return np.rint(x.clip(-9, 9) * 10)"
    kernel = "rint(fmaxf(-9, fminf(x[i], 9)) * 9.9999999)"
    write(tlbench, reference, kernel, "i8")
    assert '"ties": "y"' in check(tlbench, "--pattern", "ties", code=1).failures[0]["detail"]
    write(tlbench, reference, kernel, "i8", '"ties": "y"')
    check(tlbench, "--pattern", "ties", code=0)
    write(tlbench, reference, kernel.replace("9.9999999", "9.999"), "i8", '"ties": "y"')
    check(tlbench, "--pattern", "normal", code=1, n=20000)


@pytest.mark.parametrize("factor, code", [("1", 0), ("1.001f", 1)])
def test_a_long_serial_sum_needs_no_terms(tlbench, factor, code):
    write(tlbench, "return np.cumsum(x.astype(float) ** 2)", f"(sum += x[i] * x[i]) * {factor}")
    check(tlbench, "--pattern", "positive", code=code, n=400000)


def test_terms_that_cancel_in_a_c_op(tlbench):
    tlbench.need("opencl")
    kernels = ROOT / "tests/kernels"
    source = (kernels / "right/rms_gradient_normalises_first.cl").read_text()
    source = source.replace("require: cols > 1\n", "").replace("../ops", str(kernels / "ops"))
    flags = ("--backend", "opencl", "--no-sim", "--pattern", "signed,tiny")
    tlbench("check", tlbench.write("k.cl", source), "--set", "rows=999,cols=1", *flags, code=0)


@pytest.mark.parametrize("result, causes", [("y.bfloat16()", set()), ("cut(y)", {"biased"})])
def test_a_pytorch_op_still_shows_results_that_are_cut_off(tlbench, result, causes):
    op = 'import torch\nOP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}\n'
    tlbench.write("op.py", op + "def reference(x): return x.log_softmax(0) * 3\n")
    tlbench.write(
        "k.py",
        "# tlbench\n# op: ./op.py\n# dtype: bf16\n# entry: f\nimport torch\n"
        "def cut(y): return (y.view(torch.int32) >> 16).short().view(torch.bfloat16)\n"
        f"def f(x):\n    y = x.float().log_softmax(0) * 3\n    return {result}\n",
    )
    done = tlbench("check", "k.py", "--set", "n=4000", *JSON, env=TORCH, code=len(causes))
    assert {r["cause"] for r in done.failures} == causes


@pytest.mark.parametrize("n", [1, 500])
def test_a_reference_that_differs_from_call_to_call_is_bad_usage(tlbench, n):
    write(tlbench, "return x * (1 + np.random.rand(x.size))", "x[i]")
    done = check(tlbench, code=2, n=n)
    assert "another y each time" in done.err and not done.failures


def test_so_is_one_in_c(tlbench):
    write(tlbench, "", "x[i]")
    tlbench.write("k.c", (tlbench.folder / "k.c").read_text().replace("op.py", "op.c"))
    tlbench.write(
        "op.c",
        """#include <tlbench/op.h>\n#include <unistd.h>
        static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {
            y->value[0] = getpid();
        }
        OP_DEFINE(moody) = {.params = {{"n"}}, .inputs = {{"x", "n"}}, .outputs = {{"y", "n"}},
                            .compute = compute};""",
    )
    assert "another y each time" in check(tlbench, code=2).err


@pytest.mark.parametrize(
    "name, backward, sizes",
    [
        ("rms_norm", True, "rows=40,cols=1"),
        ("rms_norm", True, "rows=9,cols=70"),
        ("gelu_by_hand", False, "n=900"),
    ],
)
def test_pytorchs_own_versions_pass_and_planted_faults_do_not(tlbench, name, backward, sizes):
    import_script("own-ops-benchmark").write_files(tlbench.folder, name, backward)
    done = tlbench("check", "right.py", "wrong.py", "--set", sizes, *JSON, env=TORCH)
    failed = {(r["kernel"], r["dtype"], r["cause"]) for r in done.failures}
    passed = {
        r["dtype"] for r in done.results if (r["kernel"], r["status"]) == ("right.py", "pass")
    }
    faults = set() if "cols=1" in sizes else {("wrong.py", dtype, "wrong") for dtype in passed}
    assert passed == {"f32", "bf16"} and failed == faults, str(done)
