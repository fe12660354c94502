"""A winner of `tune` does not hide that the file as written is wrong."""

import pytest

# Without a tail, UNROLL > 1 is wrong unless it divides n. It is also far slower, so it never wins.
KERNEL = """/* tlbench
op: add
args: a, b, y, n
tune: {{UNROLL: {values}}}
{more}
*/
#include <stdlib.h>
#include <tlbench.h>
int add(const tlbench_call *call) {{
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    float *y = call->args[2].pointer;
    long n = call->args[3].integer;
    for (volatile int turn = 0; turn < 300000 * (UNROLL > 1); turn++) continue;
    for (long i = 0; i < {end}; i++) y[i] = a[i] + b[i];
    return 0;
}}
"""
NO_TAIL = "n / UNROLL * UNROLL"


def write(tlbench, values="[4, 1]", end=NO_TAIL, more=""):
    tlbench.write("k.c", KERNEL.format(values=values, end=end, more=more))


def tune(tlbench, n, code):
    return " ".join(
        tlbench("tune", "k.c", "--set", f"n={n}", "--backend", "cpu", code=code).out.split()
    )


def run(tlbench, n, code, **options):
    flags = ("--set", f"n={n}", "--backend", "cpu", "--kernel", "none", "--no-time")
    return " ".join(tlbench("run", "k.c", *flags, code=code, **options).out.split())


@pytest.mark.parametrize(
    "n, more",
    [(1001, ""), (1024, ""), (1001, "require: UNROLL == 1 || n != 1001")],
    ids=["on the tuned case", "on another case", "ruled out on the tuned case"],
)
def test_wrong_defaults_fail_tune_and_each_run_with_its_winner(tlbench, n, more):
    write(tlbench, more=more)
    out = tune(tlbench, n, code=1)
    assert "Winner: UNROLL=1" in out and "own defaults are wrong" in out and "TUNED" not in out
    assert "own defaults are wrong" in run(tlbench, n, code=1)
    assert "#define UNROLL 1" in tlbench("tune", "k.c", "--defines", code=1).out
    tlbench("merge", "tlbench.db", "--db", "other.db")
    run(tlbench, n, code=1, env={"TLBENCH_DB": "other.db"})


def test_a_wrong_candidate_that_is_not_the_default_is_only_passed_over(tlbench):
    write(tlbench, values="[1, 4]")
    assert "passed over UNROLL=4" in tune(tlbench, 1001, code=0)
    assert "[tuned]" in run(tlbench, 1001, code=0)


def test_a_run_tries_the_defaults_that_tune_found_right(tlbench):
    write(tlbench, end='n - (UNROLL > 1 && getenv("SPOIL"))')
    assert "Winner: UNROLL=1" in tune(tlbench, 1001, code=0)
    assert "[tuned]" in run(tlbench, 1001, code=0)
    assert "own defaults are wrong" in run(tlbench, 1001, code=1, env={"SPOIL": "1"})


def test_replaying_wrong_defaults_repeats_the_full_check(tlbench):
    write(tlbench)
    tune(tlbench, 1024, code=1)
    rows = tlbench("report", "1", "--format", "json", code=0).results
    (stored,) = (str(row["id"]) for row in rows if row["cause"] == "defaults")
    assert "failed the full check" in " ".join(tlbench("replay", stored, code=1).out.split())
    write(tlbench, end="n")
    tlbench("replay", stored, code=0)
