"""A user's op meets the ends of its ranges, empty inputs, whole masked rows and NaNs."""

import pytest
from test_own_op_excuses import check_rows, write_rows
from test_own_op_infinities import ROWS, Y, check_numpy
from test_own_op_limits import JSON, NUMPY, by_pattern, check, write

UNIT = '"ranges": {"x": (0, 1)}'


@pytest.mark.parametrize(
    "reference, right, wrong, pattern",
    [
        ("np.log(x)", "logf(x[i])", "logf(x[i] ? x[i] : 1e-20f)", "zeros"),
        ("np.log1p(-x).clip(-99)", "fmaxf(log1pf(-x[i]), -99)", "log1pf(-x[i])", "saturated"),
        ("1 / (x + 1e-10)", "1 / (x[i] + 1e-10f)", "x[i] ? 1 / x[i] : 1e10f", "tiny"),
    ],
)
def test_patterns_reach_what_a_range_allows(tlbench, reference, right, wrong, pattern):
    for kernel, code in (right, 0), (wrong, 1):
        write(tlbench, f"return {reference}", kernel, more=UNIT)
        failures = {failure["pattern"]: failure for failure in check(tlbench, code=code).failures}
    assert "narrow its entry in ranges" in failures[pattern]["detail"]


def test_an_open_range_raises_no_alarm_and_the_verdict_lists_idle_patterns(tlbench):
    write(tlbench, "assert 0 < x.min(); return x * np.log(x)", "x[i] * logf(x[i])", more=UNIT)
    assert by_pattern(check(tlbench, code=0))["zeros"] == "unfit"
    done = tlbench("check", "k.c", "--set", "n=99", "--backend", "cpu", env=NUMPY, code=0)
    assert "not covered: patterns peaked" in done.out


def test_neither_rounding_nor_a_nudge_leaves_a_range(tlbench):
    reference = "assert 0.7 <= x.min() and x.max() <= 1.1; return x"
    write(tlbench, reference, "x[i] > 1.0999998f ? 0 : x[i]", more='"ranges": {"x": (0.7, 1.1)}')
    assert check(tlbench, "--pattern", "saturated", code=1).failures
    write(tlbench, "assert x.max() <= 1; return x", "x[i] == 1 ? 0 : x[i]", more=UNIT)
    assert check(tlbench, "--pattern", "saturated", code=1).failures


@pytest.mark.parametrize(
    "guard, code",
    [
        ("if x.size == 0: return", 1),
        ("if not len(x): return", 1),
        ("count = x.shape[0] * x.shape[1]\n    if count < 1: return", 1),
        ("if x.size == 0: y[:] = 0; return", 0),
        ("assert x.size > 0", 0),
        ("if len(x) == 0: raise ValueError", 0),
        ("# if x.size == 0\n    x[0]", 0),
    ],
)
def test_python_is_tried_on_the_empty_input_that_it_expects(tlbench, guard, code):
    tlbench.write("op.py", ROWS.format('"y": "cols"') + "def reference(x): return x.sum(0)")
    header = "# tlbench\n# op: ./op.py\n# dtype: f32\n# define: {TLBENCH_ARRAYS: numpy}\n"
    tlbench.write("k.py", f"{header}def f(x, y):\n    {guard}\n    y[:] = x.sum(0, float)\n")
    flags = ("--set", "cols=3", "--quick", "--pattern", "signed", *JSON)
    failures = tlbench("check", "k.py", *flags, env=NUMPY, code=code).failures
    assert [failure["params"]["rows"] for failure in failures] == [0] * code


@pytest.mark.parametrize("least, code", [(-1e38, 0), ("-np.inf", 1)])
def test_a_log_sum_exp_passes_on_a_whole_row_of_masks(tlbench, least, code):
    op = ROWS.format('"y": "rows"') + "def reference(x): return np.logaddexp.reduce(x, -1)"
    kernel = f"def kernel(x, y):\n    most = x.max(-1).clip({least})\n"
    kernel += "    y[:] = most + np.log(np.exp(x - most[:, None]).sum(-1))"
    assert check_numpy(tlbench, op, kernel, code)["masked_rows"] == ("nan" if code else "pass")


@pytest.mark.parametrize(
    "found, more, nan",
    [
        ("~np.isfinite(x)", "", "pass"),
        ("np.isinf(x)", "", "wrong"),
        ("np.isinf(x)", "OP['advisory_patterns'] = 'nan'", "advisory"),
    ],
)
def test_a_detector_must_see_a_nan(tlbench, found, more, nan):
    op = ROWS.format(Y + ', "flag": "i32[rows]"')
    op += f"def reference(x): return x / 2, (~np.isfinite(x)).any(-1).astype(int)\n{more}"
    kernel = f"def kernel(x, y, flag): y[:], flag[:] = x / 2, ({found}).any(-1)"
    assert check_numpy(tlbench, op, kernel, int(nan == "wrong"))["nan"] == nan


@pytest.mark.parametrize(
    "reference, kernel",
    [
        ("np.where(x > 0, x, 0)", "np.maximum(x, 0)"),
        ("(x > 0.5) * 1.0", "~(x <= 0.5)"),
        ("np.fmin(abs(x), 1)", "np.minimum(abs(x), 1)"),
    ],
)
def test_comparisons_may_differ_on_a_nan(tlbench, reference, kernel):
    op = ROWS.format(Y) + f"def reference(x): return {reference}"
    assert check_numpy(tlbench, op, f"def kernel(x, y): y[:] = {kernel}", 0)["nan"] == "advisory"


@pytest.mark.parametrize(
    "guarded, verdict", [("np.where(p > 0, p, 0)", "advisory"), ("np.nan_to_num(p)", "nan")]
)
def test_a_masked_row_gates_unless_a_comparison_dropped_its_nan(tlbench, guarded, verdict):
    shares = "p = np.exp(x - x.max(-1, keepdims=True))"
    op = ROWS.format(Y) + f"def reference(x):\n    {shares}\n    return {guarded}"
    kernel = f"def kernel(x, y):\n    {shares}\n    y[:] = p"
    assert check_numpy(tlbench, op, kernel, int(verdict == "nan"))["masked_rows"] == verdict


def test_a_finite_limit_at_infinity_must_be_met(tlbench):
    write(tlbench, "return np.tanh(x)", "x[i] == INFINITY ? NAN : tanhf(x[i])")
    assert {failure["pattern"] for failure in check(tlbench, code=1).failures} == {"inf"}


DIVERGENCE = """import numpy as np
def _kl(t, s, total):
    t, s = (x - x.max(-1, keepdims=True) for x in (t, s))
    t, s = (x - np.log(total(np.exp(x)))[:, None] for x in (t, s))
    return total(np.exp(t) * (t - s))
"""


@pytest.mark.parametrize("factor, code", [(1, 0), (0.9999, 1)])
def test_serial_sums_whose_logarithms_cancel_are_allowed_for(tlbench, factor, code):
    op = 'OP = {"inputs": {"t": "rows, cols", "s": "rows, cols"}, "outputs": {"y": "rows"}}\n'
    op += "def reference(t, s): return _kl(t, s, lambda x: x.sum(-1))"
    tlbench.write("op.py", DIVERGENCE + op)
    header = "# tlbench\n# op: ./op.py\n# dtype: f32\n# define: {TLBENCH_ARRAYS: numpy}\n"
    kernel = f"def f(t, s, y): y[:] = {factor} * _kl(t, s, lambda x: x.cumsum(-1)[:, -1])"
    tlbench.write("k.py", header + DIVERGENCE + kernel)
    flags = ("--set", "rows=1,cols=512", "--pattern", "zeros", *JSON)
    failures = tlbench("check", "k.py", *flags, env=NUMPY, code=code).failures
    assert all("`terms`" in failure["detail"] for failure in failures)


def test_a_finite_mask_is_told_what_to_write(tlbench):
    op = ROWS.format(Y) + "def reference(x, cols): return np.where(np.arange(cols) % 2, {}, x)"
    body = """float *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) y[r * cols + c] = c % 2 ? -3.4028235e38f : x[c];"""
    write_rows(tlbench, op.replace("{}", "-np.inf"), "y", body)
    value = "-3.4028234663852886e+38"
    assert any(f"write {value} in" in f["detail"] for f in check_rows(tlbench, 1).failures)
    write_rows(tlbench, op.replace("{}", value), "y", body)
    check_rows(tlbench, 0)
