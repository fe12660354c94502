"""Under a driver's loop cap, an endless loop fails and a long one does not."""

import shlex

import pytest
from test_check import SUM, capped, glsl_add  # noqa: F401

SERIAL = "for (int j = 0; j < n; j++) y[j] = a[j] + b[j];"
FEW_THREADS = "groups: 4"


def check(tlbench, device, body, n, code):
    tlbench.write("k.comp", glsl_add(body).replace("global: n", FEW_THREADS))
    tlbench.write("s.yaml", f"cases: [{{op: add, params: {{n: [100, {n}]}}}}]")
    flags = ("--suite", "s.yaml", "--kernel", "none", "--no-time", "--format", "json")
    return tlbench("run", "k.comp", device, *flags, code=code)


@pytest.mark.parametrize("start", [256, 30000])
def test_a_loop_that_leaps_to_the_cap_is_endless(tlbench, capped, start):  # noqa: F811
    body = f"for (int j = i; j < n; j += j < {start} ? 32 : 0) y[j] = a[j] + b[j];"
    (failure,) = check(tlbench, capped, body, 100000, code=1).failures
    assert failure["status"] == "timeout" and failure["smallest"]["params"] == {"n": start + 1}
    tlbench(*shlex.split(failure["smallest"]["reproduce"])[1:], code=1)
    tlbench("check", "k.comp", "--set", "n=70000", "--pattern", "signed", capped, code=1)


@pytest.mark.parametrize(
    "body",
    [
        f"if (i == 0) {SERIAL}",
        f"if (i == 0) for (int again = 0; again < 40 + n / 1000000; again++) {SERIAL}",
        f"if (n % 2 > 0) {{ if (i == 0) {SERIAL} }} else for (; i < n; i += 32) {SUM}",
    ],
    ids=["serial", "wasteful", "serial for odd sizes"],
)
def test_a_long_loop_passes_as_far_as_the_cap_allows(tlbench, capped, body):  # noqa: F811
    done = check(tlbench, capped, body, 200001, code=3)
    assert [r["status"] for r in done.results] == ["pass", "skip"] and "leaps" not in done.err


def test_a_check_of_a_long_loop_says_how_far_it_holds(tlbench, capped):  # noqa: F811
    body = f"if (i == 0) for (int again = 0; again < 40 + n / 1000000; again++) {SERIAL}"
    tlbench.write("k.comp", glsl_add(body).replace("global: n", FEW_THREADS))
    assert "only up to n=" in tlbench("check", "k.comp", "--quick", capped, code=0).out


def test_a_leap_that_one_busy_thread_could_explain_is_left_open(tlbench, capped):  # noqa: F811
    body = "for (int j = i; j < n; j += j < 80000 ? 32 : 0) y[j] = a[j] + b[j];"
    assert "leaps to the loop cap" in check(tlbench, capped, body, 100000, code=3).err
