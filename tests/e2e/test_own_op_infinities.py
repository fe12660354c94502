"""Where a user's reference is not finite in places, the rest of the case is still judged."""

import pytest
from conftest import TORCH
from test_own_op_excuses import check_rows, write_rows
from test_own_op_limits import JSON, NUMPY, by_pattern

ROWS = 'OP = {{"inputs": {{"x": "rows, cols"}}, "outputs": {{{}}}}}\n'
Y = '"y": "rows, cols"'


@pytest.mark.parametrize("start, masked", [("-3.4e38f", "pass"), ("-INFINITY", "nan")])
def test_a_log_softmax_is_judged_on_masked_rows(tlbench, start, masked):
    op = (
        ROWS.format(Y)
        + """def reference(x):
    x = x - x.max(-1, keepdims=True)
    return x - np.log(np.exp(x).sum(-1, keepdims=True))\n"""
    )
    body = f"""float most = {start}, sum = 0, *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) {{
            float now = fmaxf(most, x[c]);
            sum = (sum ? sum * expf(most - now) : 0) + expf(x[c] - now), most = now;
        }}
        for (int c = 0; c < cols; c++) y[r * cols + c] = x[c] - most - logf(sum);"""
    write_rows(tlbench, op, "y", body)
    assert by_pattern(check_rows(tlbench, int(masked != "pass")))["masked"] == masked


@pytest.mark.parametrize(
    "value, masked, code",
    [
        ("x[c] * fmaxf(x[c], 0)", "pass", 0),
        ("x[c] * fmaxf(x[c], 0) + 0 * x[0]", "nan", 1),
        ("isinf(x[0]) ? 0 : x[c] * fmaxf(x[c], 0)", "wrong", 1),
    ],
)
def test_a_nan_in_the_place_of_a_mask_excuses_nothing_beside_it(tlbench, value, masked, code):
    op = ROWS.format(Y) + "def reference(x): return x * np.maximum(x, 0)\n"
    body = f"""float *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) y[r * cols + c] = {value};"""
    write_rows(tlbench, op, "y", body)
    assert by_pattern(check_rows(tlbench, code))["masked"] == masked


@pytest.mark.parametrize("cast", ["", ".astype(np.int64)"])
@pytest.mark.parametrize("fault, code", [("0", 0), ("isinf(most)", 1)])
def test_integers_are_judged_beside_ones_that_mean_nothing(tlbench, cast, fault, code):
    op = (
        ROWS.format('"q": "i32[rows, cols]", "s": "rows"')
        + f"""def reference(x):
    most = np.abs(x).max(-1)
    return np.rint(x / np.maximum(most, 1)[:, None] * 7){cast}, most\n"""
    )
    body = f"""float most = 0;
        for (int c = 0; c < cols; c++) most = fmaxf(most, fabsf(x[c]));
        for (int c = 0; c < cols; c++)
            ((int *)call->args[1].pointer)[r * cols + c] =
                isinf(x[c]) ? 5 : rintf(x[c] / fmaxf(most, 1) * 7) + {fault};
        ((float *)call->args[2].pointer)[r] = most;"""
    write_rows(tlbench, op, "q, s", body)
    assert by_pattern(check_rows(tlbench, code))["masked"] == ("wrong" if code else "pass")


@pytest.mark.parametrize("on_masked, code", [("best", 0), ("isinf(x[0]) ? 0 : best", 1)])
def test_verify_is_heeded_in_the_rows_that_are_finite(tlbench, on_masked, code):
    op = (
        ROWS.format('"at": "i32[rows]", "last": "rows"')
        + """
def reference(x): return {"last": x[:, -1]}
def verify(x, at): return {"at": x[np.arange(len(x)), at] == x.max(-1)}\n"""
    )
    body = f"""int best = 0;
        for (int c = 0; c < cols; c++) best = x[c] > x[best] ? c : best;
        ((int *)call->args[1].pointer)[r] = {on_masked};
        ((float *)call->args[2].pointer)[r] = x[cols - 1];"""
    write_rows(tlbench, op, "at, last", body)
    assert by_pattern(check_rows(tlbench, code))["masked"] == ("wrong" if code else "pass")


def test_a_yaml_file_does_not_take_its_op_for_its_kernel(tlbench):
    tlbench.write("k.py", ROWS.format(Y) + "def reference(x): return 2 * x\n")
    tlbench.write("k.yaml", "op: ./k.py\nargs: x, y\nglobal: rows * cols\n")
    source = "kernel void k(global float *x, global float *y) {{ y[{0}] = 2 * x[{0}]; }}"
    tlbench.write("k.cl", source.format("get_global_id(0)"))
    flags = ("--set", "rows=3,cols=5", "--dtype", "f32", "--backend", "opencl", *JSON[2:])
    tlbench("check", "k.yaml", *flags, env=NUMPY, code=0)


@pytest.mark.parametrize(
    "masked, code", [("x[c]", 0), ("-1e30f", 0), ("0", 1), ("NAN", 1), ("INFINITY", 1)]
)
def test_a_mask_that_is_passed_on_must_be_matched(tlbench, masked, code):
    op = ROWS.format(Y) + "def reference(x): return x / 2\n"
    body = f"""float *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) y[r * cols + c] = x[c] == -INFINITY ? {masked} : x[c] / 2;"""
    write_rows(tlbench, op, "y", body)
    failed = {failure["pattern"] for failure in check_rows(tlbench, code).failures}
    assert failed == ({"masked", "masked_rows"} if code else set())


@pytest.mark.parametrize(
    "stored",
    ["next", "next + (c + 1 < cols ? x[c + 1] - x[c + 1] : 0)"],
    ids=["compensated", "subtracting"],
)
def test_a_scan_may_make_nan_of_a_mask(tlbench, stored):
    op = ROWS.format(Y) + "def reference(x): return x.cumsum(-1)\n"
    body = f"""float sum = 0, lost = 0, *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) {{
            float term = x[c] - lost, next = sum + term;
            lost = next - sum - term, sum = next, y[r * cols + c] = {stored};
        }}"""
    write_rows(tlbench, op, "y", body)
    assert by_pattern(check_rows(tlbench, 0))["masked"] == "advisory"


@pytest.mark.parametrize("on_masked, code", [("least", 0), ("cols - 1 - least", 1)])
def test_verify_is_heeded_beside_a_mask_that_is_passed_on(tlbench, on_masked, code):
    op = ROWS.format('"at": "i32[rows]", "low": "rows", "high": "rows"')
    op += """def reference(x): return {"low": x.min(-1), "high": x.max(-1)}
def verify(x, at): return {"at": x[np.arange(len(x)), at] == x.min(-1)}\n"""
    body = f"""int least = 0, most = 0;
        for (int c = 0; c < cols; c++)
            least = x[c] < x[least] ? c : least, most = x[c] > x[most] ? c : most;
        ((int *)call->args[1].pointer)[r] = x[least] == -INFINITY ? {on_masked} : least;
        ((float *)call->args[2].pointer)[r] = x[least];
        ((float *)call->args[3].pointer)[r] = x[most];"""
    write_rows(tlbench, op, "at, low, high", body)
    assert by_pattern(check_rows(tlbench, code))["masked"] == ("wrong" if code else "pass")


@pytest.mark.parametrize(
    "value, code",
    [("c % 2 ? -INFINITY : x[c]", 0), ("x[c] * !(c % 2) + (c % 2 ? -INFINITY : 0)", 1)],
)
def test_a_mask_that_the_op_makes_itself_is_no_sum(tlbench, value, code):
    op = ROWS.format(Y) + "def reference(x, cols): return np.where(np.arange(cols) % 2, -np.inf, x)"
    body = f"""float *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) y[r * cols + c] = {value};"""
    write_rows(tlbench, op, "y", body)
    assert by_pattern(check_rows(tlbench, code))["masked"] == ("nan" if code else "pass")


@pytest.mark.parametrize("spoilt", [1, 150])
def test_rows_of_nans_excuse_no_other(tlbench, spoilt):
    op = ROWS.format(Y) + f"def reference(x):\n    x[:{spoilt}] -= x[:{spoilt}]\n    return x\n"
    body = f"""float *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++)
            y[r * cols + c] = r >= {spoilt} ? x[c] + 0 * x[0] : x[c] - x[c];"""
    write_rows(tlbench, op, "y", body)
    assert by_pattern(check_rows(tlbench, 1))["masked"] == "nan"


LSE = "np.log(np.exp(x - x.max(-1, keepdims=True)).sum(-1)) + x.max(-1)"
ONLINE_LSE = """float most = {}, sum = 0;
    for (int c = 0; c < cols; c++) {{
        float now = fmaxf(most, x[c]);
        sum = (sum ? sum * expf(most - now) : 0) + expf(x[c] - now), most = now;
    }}
    ((float *)call->args[1].pointer)[r] = most + logf(sum);"""
CENTRED = """float mean = 0, *y = call->args[1].pointer;
    for (int c = 0; c < cols; c++) mean += x[c] / cols;
    y[r] = x[0] - mean;"""

CENTRED_IN_C = """#include <tlbench/op.h>
static void verify(const op_case *c, int64_t first, int64_t end, const op_answer *y) {
    for (int64_t r = first; r < end; r++) {
        double x[7], mean = 0, size = 1;
        op_read(c, 0, r * 7, 7, x);
        for (int i = 0; i < 7; i++) mean += x[i] / 7, size += fabs(x[i]);
        y->right[r - first] = fabs(y->value[r - first] - (x[0] - mean)) <= 1e-5 * fmin(size, 1e31);
    }
}
OP_DEFINE(centred) = {.name = "centred", .dtypes = "f32", .rows = "rows", .verify = verify,
                      .params = {{"rows", OP_SIZE}, {"cols", OP_SIZE}},
                      .inputs = {{"x", "rows, cols"}},
                      .outputs = {{"y", "rows", .verified = true}}};
"""


def close_to(expected):
    return f"""def verify(x, y):
    size = abs(x.clip(-1e31)).sum(-1).clip(0, 1e31)
    return {{"y": abs(y - ({expected})) <= 1e-5 * (1 + size)}}\n"""


@pytest.mark.parametrize("start, masked", [("-3.4e38f", "pass"), ("-INFINITY", "nan")])
def test_verify_without_a_reference_is_heeded_on_masked_rows(tlbench, start, masked):
    write_rows(tlbench, ROWS.format('"y": "rows"') + close_to(LSE), "y", ONLINE_LSE.format(start))
    done = check_rows(tlbench, int(masked != "pass"))
    assert all("advisory_patterns" in failure["detail"] for failure in done.failures)
    assert {failure["pattern"] for failure in done.failures} <= {"masked"}


@pytest.mark.parametrize("library", ["numpy", "torch", "c"])
def test_a_verify_that_makes_nans_itself_only_warns(tlbench, library):
    op = ROWS.format('"y": "rows"') + close_to("x[:, 0] - x.mean(-1)")
    write_rows(tlbench, "import torch\n" * (library == "torch") + op, "y", CENTRED)
    if library == "c":
        tlbench.write("op.c", CENTRED_IN_C)
        tlbench.write("k.c", (tlbench.folder / "k.c").read_text().replace("op.py", "op.c"))
    flags = ("--set", "rows=200,cols=7", *JSON)
    done = tlbench("check", "k.c", *flags, env=TORCH if library == "torch" else NUMPY, code=0)
    assert by_pattern(done)["masked"] == "advisory"


@pytest.mark.parametrize("library", ["np", "torch"])
@pytest.mark.parametrize("length, code", [("fmaxf(sum, 1e-30f)", 0), ("sum", 1)])
def test_a_nan_that_verify_discards_excuses_nothing(tlbench, library, length, code):
    op = "import torch\n" * (library == "torch") + ROWS.format('"y": "rows"')
    op += 'OP["advisory_patterns"] = "masked, huge"\n'
    op += close_to(f"{library}.where(abs(x).sum(-1) > 0, x[:, 0] / abs(x).sum(-1), 0.0)")
    body = f"""float sum = 0, *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) sum += fabsf(x[c]);
        y[r] = x[0] / {length};"""
    write_rows(tlbench, op, "y", body)
    flags = ("--set", "rows=200,cols=7", *JSON)
    done = tlbench("check", "k.c", *flags, env=TORCH if library == "torch" else NUMPY, code=code)
    assert {failure["pattern"] for failure in done.failures} <= {"zeros"}


@pytest.mark.parametrize(
    "of_x, masked", [("(x * x).sum(-1) + 1", "advisory"), ("x.max(-1).clip(0) + 1", "nan")]
)
def test_a_statistic_may_be_nan_only_if_it_computes_with_masks(tlbench, of_x, masked):
    op = ROWS.format(Y + ', "s": "rows"') + f"def reference(x): return 0 * x, 1 / ({of_x})"
    kernel = f"def kernel(x, y, s): y[:], s[:] = 0 * x, 1 / ({of_x}) + 0 * x[:, 0]"
    assert check_numpy(tlbench, op, kernel, int(masked == "nan"))["masked"] == masked


@pytest.mark.parametrize(
    "verdict, code",
    [
        ("np.where(n > 0, abs(y - x[:, 0] / n) < 1e-5, y == 0)", 1),
        ("np.array([float(abs(y[r] - x[r, 0] / n[r])) < 1e-5 for r in range(len(x))])", 0),
    ],
    ids=["guarded", "unguarded"],
)
def test_a_nan_is_wrong_where_verify_would_accept_a_zero(tlbench, verdict, code):
    op = ROWS.format('"y": "rows"') + 'OP["advisory_patterns"] = "masked, huge"\n'
    op += f'def verify(x, y):\n    n = abs(x).sum(-1)\n    return {{"y": {verdict}}}\n'
    body = """float sum = 0, *y = call->args[1].pointer;
        for (int c = 0; c < cols; c++) sum += fabsf(x[c]);
        y[r] = x[0] / sum;"""
    write_rows(tlbench, op, "y", body)
    assert by_pattern(check_rows(tlbench, code))["zeros"] == ("wrong" if code else "advisory")


IS_LEAST = "(at >= 0) & (x[np.arange(len(x)), at] == v_right)"


@pytest.mark.parametrize(
    "v_right, at_right, v, at, code",
    [
        ("x.min(-1)", IS_LEAST, "x[least]", "least", 0),
        ("x.min(-1)", IS_LEAST, "x[least]", "isinf(x[least]) ? -1 : least", 1),
        ("abs(x).max(-1)", "at + 0 * v_right == 1", "most", "1", 0),
    ],
    ids=["index", "wrong index", "beside an infinite scale"],
)
def test_a_nan_in_verify_excuses_no_index(tlbench, v_right, at_right, v, at, code):
    op = ROWS.format('"v": "rows", "at": "i32[rows]"')
    op += f"""def verify(x, v, at):
    v_right = {v_right}
    return {{"v": abs(v - v_right) <= 0, "at": {at_right}}}\n"""
    body = f"""int least = 0;
        float most = 0;
        for (int c = 0; c < cols; c++)
            least = x[c] < x[least] ? c : least, most = fmaxf(most, fabsf(x[c]));
        ((float *)call->args[1].pointer)[r] = {v};
        ((int *)call->args[2].pointer)[r] = {at};"""
    write_rows(tlbench, op, "v, at", body)
    assert by_pattern(check_rows(tlbench, code))["masked"] == ("wrong" if code else "advisory")


def check_numpy(tlbench, op, kernel, code):
    tlbench.write("op.py", f"import numpy as np\n{op}\n")
    header = "# tlbench\n# op: ./op.py\n# define: {TLBENCH_ARRAYS: numpy}\nimport numpy as np\n"
    tlbench.write("k.py", f"{header}np.seterr(all='ignore')\n{kernel}\n")
    flags = ("--set", "rows=200,cols=7", *JSON)
    return by_pattern(tlbench("check", "k.py", *flags, env=NUMPY, code=code))


@pytest.mark.parametrize("least, code", [(1e-10, 0), (0, 1)])
def test_a_scale_of_zero_does_not_excuse_what_verify_divides_by_it(tlbench, least, code):
    op = ROWS.format(Y + ', "s": "rows"')
    op += """def verify(x, y, s):
    return {"s": np.isclose(s, abs(x).max(-1).clip(1e-10)), "y": np.isclose(y, x / s[:, None])}"""
    kernel = f"def kernel(x, y, s):\n    s[:] = abs(x).max(-1).clip({least})\n"
    verdicts = check_numpy(tlbench, op, kernel + "    y[:] = x / s[:, None]", code)
    assert verdicts["zeros"] == ("wrong" if code else "pass")


def test_a_limit_that_is_infinite_shows_no_right_answer(tlbench):
    op = ROWS.format('"q": "i8[rows, cols]", "s": "rows"')
    op += """def verify(x, q, s):
    want = abs(x).max(-1).clip(1e-10) / 127
    step = s[:, None]
    return {"s": abs(s - want) <= 1e-5 * want, "q": abs(q * step - x) <= 0.501 * step}"""
    kernel = "def kernel(x, q, s):\n    s[:] = abs(x).max(-1).clip(1e-10) / 127\n"
    verdicts = check_numpy(tlbench, op, kernel + "    q[:] = np.rint(x / s[:, None])", 0)
    assert verdicts["masked"] == "advisory"


@pytest.mark.parametrize(
    "wanted, given, huge",
    [
        (".clip(-65504, 65504)", ".clip(-65504, 65504)", "pass"),
        (".clip(-65504, 65504)", "", "wrong"),
        ("", ".clip(-65504, 65504)", "advisory"),
        ("", "", "advisory"),
        (".clip(-64504, 64504)", "", "wrong"),
        (".clip(-64504, 64504)", ".clip(-64504, 64504)", "pass"),
        (".astype(np.float16)", ".clip(-65504, 65504)", "wrong"),
    ],
)
def test_an_overflow_is_wrong_where_verify_wants_a_value_that_f16_holds(
    tlbench, wanted, given, huge
):
    op = ROWS.format(Y) + 'OP["dtypes"] = ["f16"]\n'
    op += f'def verify(x, y): return {{"y": np.isclose(y, (9 * x){wanted}, 2e-3, 1e-7)}}'
    kernel = f"def kernel(x, y): y[:] = (9 * x.astype(np.float32)){given}"
    assert check_numpy(tlbench, op, kernel, int(huge == "wrong"))["huge"] == huge


@pytest.mark.parametrize("fault, code", [("", 0), (" + 0 * x", 1)])
def test_a_nan_for_a_mask_is_wrong_where_no_mask_is_passed_on(tlbench, fault, code):
    op = ROWS.format(Y) + 'def verify(x, y): return {"y": np.isclose(y, x.clip(0))}'
    verdicts = check_numpy(tlbench, op, f"def kernel(x, y): y[:] = x.clip(0){fault}", code)
    assert verdicts["masked"] == ("wrong" if code else "pass")


def test_a_type_without_infinities_may_have_a_nan_for_a_mask(tlbench):
    op = ROWS.format('"y": "f8e4m3[rows, cols]"') + "def reference(x): return 2 * x"
    kernel = "def kernel(x, y): y[:] = (2 * x).astype(y.dtype)"
    assert check_numpy(tlbench, op, kernel, 0)["masked"] == "pass"


@pytest.mark.parametrize(
    "clamp, code", [("", 0), (".clip(-65504, 65504)", 1), (" * (abs(x) < 63.99)", 1)]
)
def test_a_reference_may_demand_that_an_overflow_shows(tlbench, clamp, code):
    op = ROWS.format(Y) + 'OP["dtypes"] = ["f16"]\n'
    op += "def reference(x): return np.where(abs(x) > 63.99, np.copysign(np.inf, x), 1024 * x)"
    kernel = f"def kernel(x, y): y[:] = (1024 * x.astype(np.float32)){clamp}"
    assert check_numpy(tlbench, op, kernel, code)["large"] == ("wrong" if code else "pass")


@pytest.mark.parametrize("scale, code", [("np.where(most > 0, most, 1)", 0), ("most", 1)])
def test_a_rejected_scale_of_zero_excuses_no_code(tlbench, scale, code):
    op = ROWS.format('"q": "i8[rows, cols]", "s": "rows"')
    op += """def verify(x, q, s):
    want = np.where(x.any(-1), abs(x).max(-1), 1)
    return {"s": np.isclose(s, want, atol=0), "q": abs(q - x / s[:, None] * 127) <= 0.501}"""
    kernel = f"def kernel(x, q, s):\n    most = abs(x).max(-1)\n    s[:] = {scale}\n"
    kernel += "    q[:] = np.nan_to_num(np.rint(x / s[:, None] * 127))"
    assert check_numpy(tlbench, op, kernel, code)["zeros"] == ("wrong" if code else "pass")


@pytest.mark.parametrize(
    "shape, right, wrong",
    [
        ("rows, cols", "np.log(abs(x))", "np.log(np.where(x == 0, 1e-30, abs(x)))"),
        ("rows, cols", "np.log(abs(x))", "np.log(abs(x)) * (x / x)"),
        ("rows, cols", "1 / x", "np.where(x > 0, 1, -1) / abs(x)"),
        ("rows, cols", "1 / x", "np.where(x == 0, 1e6, 1 / x)"),
        ("1", "np.log(abs(x)).sum()[None]", "np.log(abs(x) + (x == 0)).sum()"),
        ("cols", "1 / abs(x).max(0)", "1 / (abs(x).max(0) + ~x.any(0))"),
    ],
    ids=["guarded", "nan", "sign", "large", "scalar", "column"],
)
def test_a_pole_of_the_reference_is_demanded_on_zeros(tlbench, shape, right, wrong):
    op = ROWS.format(f'"y": "{shape}"') + f"def reference(x): return {right}"
    assert check_numpy(tlbench, op, f"def kernel(x, y): y[:] = {right}", 0)["zeros"] == "pass"
    verdicts = check_numpy(tlbench, op, f"def kernel(x, y): y[:] = {wrong}", 1)
    assert verdicts["zeros"] in ("wrong", "nan")


@pytest.mark.parametrize("signs", ["(-1) ** np.arange(7)", "1"])
def test_a_mask_may_not_become_nan_whatever_its_sign(tlbench, signs):
    op = ROWS.format(Y) + f"def reference(x): return x * {signs}"
    kernel = f"def kernel(x, y): y[:] = x * {signs} + 0 * x"
    assert check_numpy(tlbench, op, kernel, 1)["masked"] == "nan"
    op += "\nOP['advisory_patterns'] = 'masked'"
    assert check_numpy(tlbench, op, kernel, 0)["masked"] == "advisory"


@pytest.mark.parametrize("wanted, code", [("np.where(keep, 2 * x, 0)", 1), ("2 * x * keep", 0)])
def test_a_mask_must_be_dropped_if_verify_drops_it(tlbench, wanted, code):
    op = ROWS.format(Y) + "keep = np.arange(7) % 2\n"
    op += f'def verify(x, y): return {{"y": np.isclose(y, {wanted})}}'
    kernel = "def kernel(x, y): y[:] = 2 * x * (np.arange(7) % 2)"
    assert check_numpy(tlbench, op, kernel, code)["masked"] == ("wrong" if code else "advisory")


@pytest.mark.parametrize(
    "scores, code",
    [
        ("q @ k.T + mask", 0),
        ("np.c_[q, q[:, -1]] @ np.c_[k, np.zeros(n)].T + mask", 0),
        ("q @ k.T + mask + 0 * mask", 1),
    ],
    ids=["plain", "padded", "nan for a mask"],
)
def test_each_input_is_masked_alone(tlbench, scores, code):
    op = 'OP = {"inputs": {"q": "rows, 3", "k": "cols, 3", "mask": "rows, cols"},'
    op += f' "outputs": {{{Y}}}}}\ndef reference(q, k, mask): return q @ k.T + mask'
    kernel = f"def kernel(q, k, mask, y):\n    n = len(k)\n    y[:] = {scores}"
    check_numpy(tlbench, op, kernel, code)
