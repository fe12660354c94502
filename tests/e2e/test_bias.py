"""Results that are cut off or lean one way, though each is within its limit."""

import pytest
from conftest import TORCH

SOURCE = """/* tlbench
op: rmsnorm
dtype: bf16
args: x, w, y, rows, cols, eps
HEADER
*/
#include <math.h>
#include <string.h>
#include <tlbench.h>
static float widen(uint32_t h) { float f; h <<= 16; memcpy(&f, &h, 4); return f; }
static uint32_t bits(float f) { uint32_t u; memcpy(&u, &f, 4); return u; }
static uint16_t nearest(float f) { return (bits(f) + 0x7fff + (bits(f) >> 16 & 1)) >> 16; }
static uint16_t cut(float f) { return bits(f) >> 16; }
static uint16_t away(float f) { return (bits(f) + 0xffff) >> 16; }
static uint16_t down(float f) { return f < 0 ? away(f) : cut(f); }
int rmsnorm(const tlbench_call *call) {
    const uint16_t *x = call->args[0].pointer, *w = call->args[1].pointer;
    uint16_t *y = call->args[2].pointer;
    int64_t rows = call->args[3].integer, cols = call->args[4].integer;
    for (int64_t r = 0; r < rows; r++, x += cols, y += cols) {
        double sum = 0;
        for (int64_t c = 0; c < cols; c++) sum += widen(x[c]) * widen(x[c]);
        float scale = 1 / sqrt(sum / cols + call->args[5].real);
        for (int64_t c = 0; c < cols; c++) {
            float a = widen(x[c]), b = widen(w[c]);
            y[c] = RESULT;
        }
    }
    return 0;
}
"""
CASE = ("--pattern", "normal", "--format", "json", "--set")


def kernel(tlbench, result, header=""):
    return tlbench.write("k.c", SOURCE.replace("RESULT", result).replace("HEADER", header))


@pytest.mark.parametrize("shape", ["rows=1,cols=768", "rows=300,cols=5", "rows=64,cols=4096"])
@pytest.mark.parametrize(
    "narrow, words", [("cut", "towards 0"), ("away", "away from 0"), ("down", "down")]
)
def test_a_result_that_is_cut_off_fails(tlbench, narrow, words, shape):
    done = tlbench("check", kernel(tlbench, f"{narrow}(a * scale * b)"), *CASE, shape, code=1)
    assert done.failures[0]["cause"] == "biased"
    assert f"cut off {words}" in done.failures[0]["reason"]


def test_a_factor_that_is_slightly_too_small_fails(tlbench):
    path = kernel(tlbench, "nearest(a * scale * b * 0.9972f)")
    (failure,) = tlbench("check", path, *CASE, "rows=256,cols=128", code=1).failures
    assert failure["cause"] == "biased" and "mean signed error of -2.8e-03" in failure["reason"]


@pytest.mark.parametrize(
    "result",
    [
        "nearest(a * scale * b)",
        "nearest(a * widen(nearest(scale)) * b)",
        "nearest(widen(nearest(a * scale)) * b)",
    ],
)
def test_rounding_on_the_way_is_no_bias(tlbench, result):
    tlbench("check", kernel(tlbench, result), code=0)


@pytest.mark.parametrize("declared", ["truncating", "[bf16, truncating]"])
def test_truncating_can_be_declared(tlbench, declared):
    path = kernel(tlbench, "cut(a * scale * b)", f"precision: {declared}")
    (result,) = tlbench("check", path, *CASE, "rows=8,cols=768", code=0).results
    assert result["precision"] == declared.strip("[]")


def test_another_precision_does_not_excuse_it(tlbench):
    path = kernel(tlbench, "cut(a * scale * b)", "precision: bf16")
    assert tlbench("check", path, *CASE, "rows=8,cols=768", code=1).failures[0]["cause"] == "biased"
    both = kernel(tlbench, "cut(a * scale * b)", "precision: [bf16, tf32]")
    assert "one name" in tlbench("check", both, code=2).err


@pytest.mark.parametrize(
    "part", ["c % 2", "c % 3 == 2", "c % 4 == 3", "c % 8 == 5", "a * b < 0", "r >= rows / 2"]
)
def test_cutting_off_a_part_of_the_elements_fails(tlbench, part):
    path = kernel(tlbench, f"({part} ? cut : nearest)(a * scale * b)")
    assert tlbench("check", path, *CASE, "rows=8,cols=768", code=1).failures[0]["cause"] == "biased"


def test_cutting_off_only_behind_the_last_whole_vector_fails(tlbench):
    result = "(c >= cols / 2 * 2 ? cut : nearest)(a * scale * b)"
    path = kernel(tlbench, result, "require: rows <= 8 && cols > 8")
    failures = tlbench("check", path, "--format", "json", code=1).failures
    assert {failure["cause"] for failure in failures} == {"biased"}
    assert "rows of odd length" in failures[0]["reason"]


@pytest.mark.parametrize("narrow, code", [("cut", 1), ("nearest", 0)])
def test_single_sums_are_judged_together(tlbench, narrow, code):
    start = SOURCE[SOURCE.index("#include") : SOURCE.index("int rmsnorm")]
    body = f"""int sum_squares(const tlbench_call *call) {{
    const uint16_t *x = call->args[0].pointer;
    double sum = 0;
    for (int64_t i = 0; i < call->args[2].integer; i++) sum += (double)widen(x[i]) * widen(x[i]);
    *(uint16_t *)call->args[1].pointer = {narrow}(sum);
    return 0;
}}"""
    header = "/* tlbench\nop: sum_squares\ndtype: bf16\nargs: x, y, n\n*/\n"
    tlbench.write("k.c", header + start + body)
    done = tlbench("check", "k.c", "--format", "json", code=code)
    assert {failure["cause"] for failure in done.failures} == ({"biased"} if code else set())


ROUNDED_WEIGHTS = """# tlbench
# op: attention_backward
# dtype: bf16
import torch
def backward(q, k, v, o, dout):
    scale = q.shape[-1] ** -0.5
    p = (q.float() @ k.float().mT * scale).softmax(-1)
    ds = p * (dout.float() @ v.float().mT - (dout.float() * o.float()).sum(-1, keepdim=True))
    dv = p.bfloat16().float().mT @ dout.float()
    return [x.bfloat16() for x in (ds @ k.float() * scale, ds.mT @ q.float() * scale, dv)]
"""


def test_two_weights_that_round_to_about_a_half_are_no_bias(tlbench):
    tlbench.write("k.py", ROUNDED_WEIGHTS)
    case = ("--set", "batch=1,heads=1,q_len=1,kv_len=2,dim=256", "--pattern", "signed")
    tlbench("check", "k.py", *case, "--backend", "cpu", env=TORCH, code=0)
