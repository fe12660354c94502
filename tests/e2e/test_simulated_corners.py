"""Faults that only a few dear cases show, and what ends a check on the simulator early."""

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
