"""Faults that only a few dear cases show, and what ends a check on the simulator early."""

from conftest import ROOT

ADD = """/* tlbench
op: add
args: a, b, y, n
groups: GROUPS
local: 32
require: SIZES
*/
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    BODY
}
"""
PLAIN = "int i = get_global_id(0); if (i < n) y[i] = a[i] + b[i];"


def check(tlbench, body, *flags, groups="cdiv(n, 32)", sizes="n < 100", code):
    source = ADD.replace("BODY", body).replace("GROUPS", groups).replace("SIZES", sizes)
    path = tlbench.write("k.cl", source)
    return tlbench("check", path, "--device", "sim:0", *flags, "--format", "json", code=code)


def test_the_cases_after_an_endless_loop_are_dropped(tlbench):
    body = "for (volatile int i = 1; i != n; i += 2) {}" + PLAIN
    done = check(tlbench, body, "--quick", code=1)
    assert [failure["status"] for failure in done.failures] == ["timeout"]
    causes = {result["cause"] for result in done.results if result["status"] == "skip"}
    assert causes == {"dropped"}


def test_a_race_names_both_indices_of_an_array(tlbench):
    body = """local float s[4][8];
    int i = get_local_id(0);
    s[i / 8][i % 8] = a[0];
    y[0] = s[2][5] + b[0];"""
    done = check(tlbench, body, "--set", "n=1", "--pattern", "signed", code=1)
    assert "s[2][5]" in done.failures[0]["reason"]


def test_a_compile_that_runs_out_of_time_is_a_skip(tlbench):
    clang = tlbench.folder / "clang-15"
    clang.write_text("#!/bin/sh\nkill -ALRM $PPID\n")  # as the worker's own clock does
    clang.chmod(0o755)
    tlbench.env["TLBENCH_CLANG"] = str(clang)
    done = check(tlbench, PLAIN, "--set", "n=1", "--pattern", "signed", code=3)
    assert [result["status"] for result in done.results] == ["skip"]
    assert "did not finish" in done.results[0]["reason"]


SHADER = """/* tlbench
op: add
args: a, b, y, n
groups: min(cdiv(n, 1024), 32)
*/
#version 450
layout(local_size_x = 1024) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer Y { float y[]; };
layout(push_constant) uniform Sizes { uint n; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < n) y[i] = a[i] + b[i];
}
"""


def test_a_shader_that_leaves_work_past_its_capped_grid_fails(tlbench):
    words = ("check", tlbench.write("k.comp", SHADER), "--device", "sim:0", "--fail-fast")
    failure = tlbench(*words, "--pattern", "signed", "--format", "json", code=1).failures[0]
    assert failure["cause"] == "unwritten"


def test_a_quick_check_says_that_it_never_passed_the_cap(tlbench):
    path = tlbench.write("k.comp", SHADER.replace("32)", "4096)"))
    done = tlbench("check", path, "--device", "sim:0", "--quick", code=0)
    assert "sizes past the cap on its grid, such as --set n=" in " ".join(done.out.split())


def test_the_longest_sum_has_steps_of_its_own(tlbench):
    source = (ROOT / "tests/kernels/wrong/cumsum_two_levels.cl").read_text()
    mended = tlbench.write("k.cl", source.replace("first < 1024 * 256 ? total : 0", "total"))
    words = ("--device", "sim:0", "--set", "rows=1", "--pattern", "exact", "--format", "json")
    results = tlbench("check", mended, *words, code=0).results
    assert [r["status"] for r in results if "cols=1050001" in r["shape"]] == ["pass"]


LARGE_CHUNKS = """/* tlbench
op: sum_squares
args: x, y, n
define: {CHUNK: 4194304}
groups: cdiv(n, CHUNK)
local: 1024
zero: y
require: n < 1e8
*/
__global__ void sum_squares(const float *x, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x * CHUNK + threadIdx.x; i < min(n, (blockIdx.x + 1) * CHUNK); i += 1024)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(y, sum);
}
"""


def test_large_cases_leave_steps_to_the_small_ones(tlbench):
    words = ("--quick", "--device", "sim:0", "--format", "json")
    results = tlbench("check", tlbench.write("k.cu", LARGE_CHUNKS), *words, code=0).results
    assert max(r["params"]["n"] for r in results if r["status"] == "pass") > 2 * 4194304
    assert not [r["shape"] for r in results if r["cause"] == "budget" and r["params"]["n"] < 1e5]
