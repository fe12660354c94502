"""`tune`: the search, what it passes over, and what becomes of its winners."""

import pytest

# SPIN sets the time on the tuned shape. FAULT makes a candidate wrong off it, wild, or unbuildable.
KERNEL = """/* tlbench
op: add
args: a, b, y, n
global: n
local: WG
tune: {tune}
require: WG != 32
*/
#ifndef FAULT
#define FAULT 0
#endif
__kernel void add(__global const float *a, __global const float *b, __global float *y, int n) {{
    int i = get_global_id(0);
#if FAULT == 3
    nonsense
#endif
    if (i >= n || (FAULT == 1 && n % 2)) return;
    volatile float sum = a[i];
    for (int turn = 0; turn < (FAULT == 1 || n != 8192 ? 0 : SPIN); turn++) sum = sum * 1.0f;
    y[FAULT == 2 ? (long)i << 30 : i] = sum + b[i];
}}
"""
CASE = ("--set", "n=8192", "--backend", "opencl")


@pytest.fixture
def tunable(tlbench):
    tlbench.need("opencl")
    return lambda space: tlbench.write("k.cl", KERNEL.format(tune=space))


def settings_of(results):
    return [" ".join(r["overrides"]) for r in results]


def test_the_winner_is_stored_and_used_for_its_shape_alone(tlbench, tunable):
    path = tunable("{WG: [64, 32, 1 << 20], SPIN: [3000, 1, 9000]}")
    done = tlbench("tune", path, *CASE, "--format", "json", code=0)
    assert settings_of(r for r in done.results if r["tuned"]) == ["WG=64 SPIN=1"]
    causes = {" ".join(r["overrides"]): r["cause"] for r in done.results}
    assert causes["WG=64 SPIN=9000"] == "slow" and causes["WG=1 << 20 SPIN=1"] == "limit"
    report = tlbench("report", code=0).out
    assert report.splitlines()[-1].startswith("PASS"), "the winner's check is a run of its own"
    report = " ".join(tlbench("report", "1", code=0).out.split())
    assert "6 of 9 candidates tried, 3 ruled out by the header, 0 not reached" in report
    assert "It passed the full check" in report and "TUNED" in report

    def run(*flags):
        return tlbench("run", path, "--kernel", "none", "--no-time", *flags, code=0).out

    assert "k.cl [tuned]" in run(*CASE)
    assert tlbench.sql("SELECT overrides FROM results WHERE run_id = 3") == [
        ('["WG=64","SPIN=1"]',)
    ]
    assert "[tuned]" not in run(*CASE, "--untuned")
    assert "[tuned]" not in run("--set", "n=8190")
    assert "[tuned]" not in run(*CASE, "-D", "SPIN=2")
    assert tlbench("tune", path, "--defines", code=0).out.endswith(
        "#define WG 64\n#define SPIN 1\n"
    )
    assert "no such winner" in tlbench("tune", path, "--defines", "--set", "n=5", code=3).err
    assert "run of tune" in tlbench("compare", "1", "3", code=2).err

    tlbench("merge", "tlbench.db", "--db", "other.db", code=0)
    assert "[tuned]" in run(*CASE, "--db", "other.db")

    tlbench.write(path, (tlbench.folder / path).read_text() + "\n// changed\n")
    changed = tlbench("run", path, "--kernel", "none", *CASE, code=0)
    assert "[tuned]" not in changed.out and "has changed since it was tuned" in changed.err


def test_bad_candidates_are_recorded_and_the_fastest_right_one_wins(tlbench, tunable):
    path = tunable("{FAULT: [0, 1, 2, 3], WG: [64], SPIN: [20]}")
    done = tlbench("tune", path, *CASE, "--format", "json", code=0)
    assert [(r["status"], r["tuned"]) for r in done.results] == [
        ("pass", True),
        ("fail", False),
        ("crash", False),
        ("build_error", False),
    ]
    assert "failed the full check" in done.results[1]["reason"]
    assert done.results[1]["median_ns"] is None


def test_a_dropped_candidate_wins_if_the_faster_ones_are_wrong(tlbench, tunable):
    path = tunable("{FAULT: [1, 0], WG: [64], SPIN: [20]}")
    assert "Winner: FAULT=0" in tlbench("tune", path, *CASE, code=1).out


def test_without_a_right_candidate_nothing_wins(tlbench, tunable):
    path = tunable("{FAULT: [1, 3], WG: [64], SPIN: [1]}")
    assert "No winner" in tlbench("tune", path, *CASE, code=1).out
    assert tlbench.sql("SELECT count(*) FROM winners") == [(0,)]
    tlbench("tune", tunable("{WG: [32], SPIN: [1]}"), *CASE, code=3)


def test_the_budget_ends_a_large_search(tlbench, tunable):
    path = tunable(f"{{WG: [64], SPIN: {list(range(1, 500))}, UNUSED: {list(range(500))}}}")
    done = tlbench("tune", path, *CASE, "--budget", "1ms", "--format", "json", code=0)
    assert settings_of(done.results) == ["WG=64 SPIN=1 UNUSED=0"]


@pytest.mark.parametrize(
    "flags, words",
    [
        (["add/naive"], "has nothing to tune"),
        (["k.cl", "-D", "WG=8", "-D", "SPIN=1"], "-D fixes every name"),
        (["k.cl", "--budget", "soon"], "--budget takes a time"),
        ([], "say which kernel"),
    ],
)
def test_bad_usage(tlbench, tunable, flags, words):
    tunable("{WG: [64], SPIN: [1]}")
    assert words in tlbench("tune", *flags, code=2).err
