"""Offsets near and past 2^31 elements, which the simulator reaches by running a few groups."""

import pytest

JSON = ("--format", "json")
# `require` leaves a few small cases and the huge ones, so that even --thorough is quick.
ADD = """/* tlbench
op: add
args: a, b, y, i64(n)
groups: {groups}
local: 64
require: n < 3 || n > 1e8
{header}
*/
#define AT(p, bytes) (*(__global float *)((__global char *)(p) + (bytes)))
__kernel void add(__global float *a, __global float *b, __global float *y, long n) {{
    long i = ({group}) * 64 + get_local_id(0);
    if (i < n) {{ {body}; }}
}}
"""
RIGHT = "y[i] = a[i] + b[i]"
FOLDED = {
    "groups": "1024, cdiv(n, 65536)",
    "group": "get_group_id(1) * 1024 + get_group_id(0)",
}


def check(tlbench, body, *flags, groups="cdiv(n, 64)", group="get_group_id(0)", header=""):
    source = ADD.format(body=body, groups=groups, group=group, header=header)
    words = ("check", tlbench.write("k.cl", source), "--device", "sim:0", "--pattern", "signed")
    outcome = tlbench(*words, *flags, *JSON)
    far = [r for r in outcome.results if (r["case_options"] or {}).get("ends")]
    return outcome.code, {r["params"]["n"] >> 31: r["cause"] or r["status"] for r in far}


@pytest.mark.parametrize(
    "launch",
    [{}, {"group": "get_num_groups(0) - 1 - get_group_id(0)"}, {"header": "zero: y"}, FOLDED],
    ids=["plain", "reversed", "zeroed", "folded"],
)
def test_a_right_kernel_passes_there(tlbench, launch):
    code, verdicts = check(tlbench, RIGHT, "--thorough", **launch)
    assert (code, set(verdicts.values())) == (0, {"pass"}) and 0 in verdicts
    assert launch is FOLDED or sorted(verdicts) == [0, 1, 2]


@pytest.mark.parametrize(
    "body, cause",
    [
        ("y[i] = AT(a, (int)(4 * i)) + b[i]", "bounds"),
        ("y[i] = AT(a, (uint)(4 * i)) + b[i]", "wrong"),
        ("uint at = 4 * i; AT(y, at) = AT(a, at) + AT(b, at)", "unwritten"),
    ],
)
@pytest.mark.parametrize("launch", [{}, {"groups": "cdiv(n, 64) + 1000"}], ids=["tight", "loose"])
def test_an_offset_in_bytes_fails_by_default(tlbench, body, cause, launch):
    assert check(tlbench, body, **launch) == (1, {0: cause})


@pytest.mark.parametrize(
    "index, verdicts",
    [("int", {0: "pass", 1: "bounds", 2: "wrong"}), ("uint", {0: "pass", 1: "pass", 2: "wrong"})],
)
def test_an_offset_in_elements_fails_under_thorough(tlbench, index, verdicts):
    body = f"y[i] = a[({index})i] + b[i]"
    assert check(tlbench, body) == (0, {0: "pass"})
    assert check(tlbench, body, "--thorough") == (1, verdicts)


SUM = """/* tlbench
op: sum_squares
require: n < 300 || n > 1e8
%s
*/
__kernel void square(__global const float *x, __global float *to, long n) {
    long i = get_global_id(0);
    if (i < n) to[i] = x[i] * x[i];
}
__kernel void total(__global const float *from, __global float *y, long n) {
    long i = get_global_id(0);
    if (i >= n) return;
    volatile __global uint *sum = (volatile __global uint *)y;
    uint old, seen = *sum;
    do old = seen, seen = atomic_cmpxchg(sum, old, as_uint(as_float(old) + TERM));
    while (seen != old);
}
"""
IN_STAGES = """scratch: {squares: "f32[n]"}
zero: y
define: {TERM: "from[i]"}
launch:
  - {entry: square, args: "x, squares, i64(n)", global: n, local: 64}
  - {entry: total, args: "squares, y, i64(n)", global: n, local: 64}"""
ATOMIC = """entry: total
args: x, y, i64(n)
global: n
local: 64
zero: y
define: {TERM: "from[i] * from[i]"}"""


@pytest.mark.parametrize("header", [IN_STAGES, ATOMIC], ids=["stages", "atomics"])
def test_a_sum_over_all_groups_raises_no_alarm(tlbench, header):
    words = ("check", tlbench.write("k.cl", SUM % header), "--device", "sim:0")
    results = tlbench(*words, "--pattern", "positive", *JSON, code=0).results
    (far,) = [r for r in results if (r["case_options"] or {}).get("ends")]
    assert far["cause"] == "budget" and "no stray access" in far["reason"]
