"""What a user's op allows for must not hide a fault elsewhere."""

import pytest
from conftest import ROOT
from test_own_op_limits import JSON, NUMPY, check, write

SILU = "x[i] / (1 + expf(-x[i]))"
GELU = "0.5 * x * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x**3)))"
INNER = "0.7978845608f * (x[i] + 0.044715f * x[i] * x[i] * x[i])"


def test_a_tail_that_the_reference_keeps_may_not_be_cut_off(tlbench):
    op = 'import numpy as np\nOP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}\n'
    op += "def reference(x): return x / (1 + np.exp(-x))\n"
    source = (ROOT / "tests/kernels/wrong/silu_cut_off.cl").read_text()
    tlbench.write("k.cl", source.replace("op: silu", "op: ./op.py"))
    flags = ("k.cl", "--set", "n=3000", "--backend", "opencl", "--no-sim", "--format", "json")
    tlbench.write("op.py", op)
    failures = tlbench("check", *flags, env=NUMPY, code=1).failures
    assert any("give the op a scale in" in failure["detail"] for failure in failures)
    tlbench.write("op.py", op + "def scale(x): return np.maximum(x, 1)\n")
    tlbench("check", *flags, env=NUMPY, code=0)


@pytest.mark.parametrize(
    "reference, kernel",
    [
        ("x / (1 + np.exp(-x))", SILU),
        ("x / (1 + np.exp(-x))", "x[i] / (1 + exp2f(-1.44269504f * x[i]))"),
        (GELU, f"0.5f * x[i] * (1 + tanhf({INNER}))"),
        (GELU, f"x[i] / (1 + expf(-2 * {INNER}))"),
        ("1 - np.tanh(x) ** 2", "1 / (coshf(x[i]) * coshf(x[i]))"),
    ],
)
def test_honest_tails_pass(tlbench, reference, kernel):
    write(tlbench, f"return {reference}", kernel)
    check(tlbench, code=0, n=20000)


@pytest.mark.parametrize(
    "kernel, code",
    [
        ("logf(1 + expf(x[i]))", 0),
        ("x[i] > 20 ? x[i] : log1pf(expf(x[i]))", 0),
        ("fminf(log1pf(expf(x[i])), 70)", 1),
    ],
)
def test_an_overflow_in_the_reference_excuses_only_its_own_elements(tlbench, kernel, code):
    write(tlbench, "return np.log(1 + np.exp(x))", kernel)
    check(tlbench, code=code)


def write_rows(tlbench, op, args, body):
    tlbench.write("op.py", f"import numpy as np\n{op}")
    tlbench.write(
        "k.c",
        f"""/* tlbench\nop: ./op.py\nargs: x, {args}, rows, cols\n*/
        #include <math.h>\n#include <tlbench.h>
        int f(const tlbench_call *call) {{
            const float *x = call->args[0].pointer;
            int rows = call->args[call->arg_count - 2].integer;
            int cols = call->args[call->arg_count - 1].integer;
            for (int r = 0; r < rows; r++, x += cols) {{ {body} }}
            return 0;
        }}""",
    )


def check_rows(tlbench, code):
    return tlbench("check", "k.c", "--set", "rows=200,cols=7", *JSON, env=NUMPY, code=code)


@pytest.mark.parametrize("most, code", [("INFINITY", 0), ("100", 1)])
def test_nor_does_it_excuse_another_output(tlbench, most, code):
    op = """OP = {"inputs": {"x": "rows, cols"}, "outputs": {"lse": "rows", "y": "rows, cols"}}
def reference(x): return np.log(np.exp(x).sum(-1)), np.maximum(x, 0)\n"""
    body = f"""float sum = 0, *lse = call->args[1].pointer, *y = call->args[2].pointer;
        for (int c = 0; c < cols; c++)
            sum += expf(x[c]), y[r * cols + c] = fminf(fmaxf(x[c], 0), {most});
        lse[r] = logf(sum);"""
    write_rows(tlbench, op, "lse, y", body)
    assert all(f["reason"].startswith("y") for f in check_rows(tlbench, code).failures)


@pytest.mark.parametrize(
    "accepts, answer, code",
    [
        ("is_best", "best", 0),
        ("is_best", "best == cols - 1 ? -1 : best", 1),
        ("np.where(x.max(-1) > 0.5, is_best, at == -1)", "x[best] > 0.5f ? best : -1", 0),
    ],
    ids=["right", "wrapped", "sentinel"],
)
def test_verify_does_not_take_a_negative_index_for_the_last(tlbench, accepts, answer, code):
    op = f"""OP = {{"inputs": {{"x": "rows, cols"}}, "outputs": {{"at": "i32[rows]"}}}}
def verify(x, at):
    is_best = np.take_along_axis(x, at[:, None], -1)[:, 0] == x.max(-1)
    return {{"at": {accepts}}}\n"""
    body = f"""int best = 0;
        for (int c = 0; c < cols; c++) best = x[c] > x[best] ? c : best;
        ((int *)call->args[1].pointer)[r] = {answer};"""
    write_rows(tlbench, op, "at", body)
    assert all("are negative" in f["reason"] for f in check_rows(tlbench, code).failures)


@pytest.mark.parametrize(
    "first, in_c, most, code",
    [
        ("np.exp(x)", "expf(x[c])", "INFINITY", 0),
        ("np.exp(x)", "fminf(expf(x[c]), 3.4028235e38f)", "INFINITY", 0),
        ("np.exp(x)", "expf(x[c])", "100", 1),
        ("x * x", "x[c] * x[c]", "65504", 1),
    ],
)
def test_what_is_finite_beside_an_overflow_is_judged(tlbench, first, in_c, most, code):
    op = f"""OP = {{"inputs": {{"x": "rows, cols"}},
      "outputs": {{"e": "rows, cols", "y": "rows, cols"}}}}
def reference(x): return {first}, 2 * x\n"""
    body = f"""float *e = call->args[1].pointer, *y = call->args[2].pointer;
        for (int c = 0; c < cols; c++)
            e[r * cols + c] = {in_c}, y[r * cols + c] = 2 * fminf(x[c], {most});"""
    write_rows(tlbench, op, "e, y", body)
    assert all(f["reason"].startswith("y") for f in check_rows(tlbench, code).failures)


def test_no_pattern_is_tried_on_rows_of_one_alone(tlbench):
    op = """OP = {"inputs": {"x": "rows, cols"}, "outputs": {"at": "i32[rows]"}}
def verify(x, at): return {"at": x[np.arange(len(x)), at] == x.max(-1)}\n"""
    body = """int best = 0;
        for (int c = 0; c < cols; c++) best = x[c] > x[best] ? c : best;
        ((int *)call->args[1].pointer)[r] = cols > 1 && !x[best] && !x[cols - 1] ? -1 : best;"""
    write_rows(tlbench, op, "at", body)
    done = tlbench("check", "k.c", "--quick", *JSON, env=NUMPY, code=1)
    assert "zeros" in {f["pattern"] for f in done.failures}
    flags = ("--set", "rows=5,cols=1", "--backend", "cpu")
    report = " ".join(tlbench("check", "k.c", *flags, env=NUMPY).out.split())
    assert "zeros" in report.split("not covered: patterns ")[1].split("of which no case")[0]


@pytest.mark.parametrize(
    "kernel, code",
    [
        (f"0.5f * x[i] * (1 + fmaxf(tanhf({INNER}), x[i] > -1e5f ? -1 + 0x1p-24f : -1))", 0),
        (f"0.5f * x[i] * (1 + fmaxf(tanhf({INNER}), x[i] > -1e5f ? -0.99999f : -1))", 1),
        (f"x[i] < -4 ? 0 : 0.5f * x[i] * (1 + tanhf({INNER}))", 1),
    ],
    ids=["one step", "many steps", "cut off"],
)
def test_a_tanh_may_end_one_step_short(tlbench, kernel, code):
    write(tlbench, f"return {GELU}", kernel)
    check(tlbench, code=code)


@pytest.mark.parametrize("least, code", [("1e-10f", 0), ("0", 1)])
def test_an_epsilon_beside_large_scales_may_not_be_dropped(tlbench, least, code):
    op = """OP = {"inputs": {"x": "rows, cols"}, "outputs": {"s": "rows"}}
def reference(x): return np.maximum(abs(x).max(-1), 1e-10) / 448\n"""
    body = f"""float most = {least};
        for (int c = 0; c < cols; c++) most = fmaxf(most, fabsf(x[c]));
        ((float *)call->args[1].pointer)[r] = most / 448;"""
    write_rows(tlbench, op, "s", body)
    assert {failure["pattern"] for failure in check_rows(tlbench, code).failures} <= {"zeros"}


@pytest.mark.parametrize(
    "beyond, code", [("INFINITY", 0), ("65504", 0), ("1e4", 1), ("-INFINITY", 1)]
)
def test_a_result_beyond_its_type_may_not_come_out_small(tlbench, beyond, code):
    write(tlbench, "return x * x", f"x[i] * x[i] > 70000 ? {beyond} : x[i] * x[i]", kind="f16")
    check(tlbench, code=code)


@pytest.mark.parametrize("most, code", [("65500", 0), ("INFINITY", 1)])
def test_what_the_reference_clamps_may_not_overflow(tlbench, most, code):
    write(tlbench, "return np.minimum(x * x, 65500)", f"fminf(x[i] * x[i], {most})", kind="f16")
    check(tlbench, code=code)
