"""`compare`, and the figures that it rests on. Times are planted in the JSON of a real run."""

import json
import re
import statistics

import pytest
from conftest import Tlbench

RUN = ("run", "--op", "add", "--set", "n=100", "--backend", "cpu")
US, MS = 1e3, 1e6
FAILED = {"status": "fail", "reason": "planted", "median_ns": None}
SKIPPED = FAILED | {"status": "skip"}
UNTIMED = {"median_ns": None, "rounds": None, "cache": None}
USERS = {"builtin": False, "tier": "library"}
BY_MEMORY = {"bound": "memory", "limit_share": 0.5}
ADD = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 4
*/
__kernel void add(__global const float *a, __global const float *b, __global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = a[i] + b[i];
}
"""


def gpu(*medians, **fields):
    """A steady card's result, with one median for each round."""
    ns = statistics.median(medians)
    rounds = [{"median_ns": median} for median in medians]
    times = {"median_ns": ns, "low_ns": ns, "high_ns": ns, "rounds": rounds}
    return times | {"held": True, "noisy": False, "throttle": None, "floor_ns": 900} | fields


def cpu(wall, busy=None, pace=40e3):
    """With `busy`, the processor time on a machine that had other work."""
    figures = {"median_ns": wall, "cpu_ns": busy or wall, "pace_ns": pace}
    return gpu(wall, noisy=bool(busy), rounds=[figures])


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return Tlbench(tmp_path_factory.mktemp("real"))(*RUN, "--format", "json", code=0).json


@pytest.fixture
def plant(tlbench, real):
    def write(name, changes, **run):
        """One result for each of `changes`, which are laid over the real one."""
        row = real["results"][0]
        rows = [row | {"kernel": f"k{i}", "position": i} | c for i, c in enumerate(changes)]
        run = real["run"] | {"result_count": len(rows)} | run
        return tlbench.write(name, json.dumps({"run": run, "results": rows}))

    return write


@pytest.fixture
def compare(tlbench, plant):
    def both_formats(base, new, *flags, code):
        """The first entry of the JSON, if there is one, and what the table's run printed."""
        args = ("compare", plant("base.json", base), plant("new.json", new), *flags)
        table, data = tlbench(*args, code=code), tlbench(*args, "--format", "json", code=code)
        assert ("PASS" in table.out, "FAIL" in table.out) == (code == 0, code in (1, 4))
        return data.results[0] if data.out else None, " ".join((table.out + table.err).split())

    return both_formats


@pytest.mark.parametrize(
    ("base", "new", "verdict", "code"),
    [
        (gpu(MS), gpu(1.01 * MS), "same", 0),
        (gpu(MS), gpu(1.08 * MS), "slower", 4),
        (gpu(2 * US), gpu(2.3 * US), "slower", 4),
        (gpu(2 * US), gpu(2.3 * US, floor_ns=1200), "inconclusive", 0),
        (gpu(MS), gpu(0.9 * MS), "faster", 0),
        (gpu(6000), gpu(6500), "slower", 4),
        (gpu(6000, floor_ns=5600), gpu(6320, floor_ns=5600), "inconclusive", 0),
        (gpu(MS), gpu(1.052 * MS), "slower", 4),
        (gpu(MS), gpu(1.048 * MS), "inconclusive", 0),
        (gpu(MS), gpu(1.052 * MS, throttle="power"), "inconclusive", 0),
        (gpu(MS), gpu(1.052 * MS, held=False), "inconclusive", 0),
        (gpu(MS), gpu(MS, 1.5 * MS, 3 * MS), "undecided", 3),
        (gpu(MS), gpu(MS, 1.08 * MS, 1.2 * MS), "inconclusive", 0),
        (cpu(MS), cpu(1.2 * MS), "inconclusive", 0),
        (cpu(MS), cpu(2 * MS), "slower", 4),
        (cpu(MS), cpu(2 * MS, pace=75e3), "undecided", 3),
        (cpu(MS, pace=75e3), cpu(2 * MS), "slower", 4),
        (cpu(2.3 * MS, pace=68e3), cpu(2 * MS), "undecided", 3),  # a disturbed baseline
        (cpu(4 * MS, 2.3 * MS, pace=68e3), cpu(2 * MS), "undecided", 3),
        (cpu(1.7 * MS, pace=68e3), cpu(MS), "inconclusive", 0),
        (gpu(2 * MS, core_mhz=990), gpu(2 * MS, core_mhz=1980), "undecided", 3),
        (gpu(2 * MS, core_mhz=990), gpu(MS, core_mhz=1980), "inconclusive", 0),
        (gpu(MS, core_mhz=1980), gpu(1.08 * MS, core_mhz=1830), "inconclusive", 0),
        (gpu(MS, core_mhz=1980), gpu(1.08 * MS, core_mhz=1980), "slower", 4),
        (cpu(2 * US), cpu(MS), "slower", 4),
        (cpu(30 * US), cpu(64 * US), "inconclusive", 0),
        (cpu(30 * US, 35 * US), cpu(64 * US, 88 * US), "inconclusive", 0),
        (cpu(48 * US, 84 * US), cpu(109 * US, 2800 * US), "undecided", 3),
        (cpu(MS, MS), cpu(2 * MS, 2 * MS), "slower", 4),
        (cpu(MS), cpu(3 * MS, MS), "inconclusive", 0),
        (cpu(MS), cpu(MS, 3 * MS), "undecided", 3),
        (cpu(3 * MS, MS), cpu(3.5 * MS, 1.9 * MS), "undecided", 3),
        (cpu(MS, MS), cpu(2 * MS, 2 * MS) | BY_MEMORY, "slower", 4),
        (cpu(MS, MS) | BY_MEMORY, cpu(2 * MS, 2 * MS), "undecided", 3),
        (cpu(MS), cpu(3 * MS, MS) | {"min_ns": 2.9 * MS}, "undecided", 3),
        (cpu(30 * US) | USERS, cpu(64 * US) | USERS, "undecided", 3),
        (gpu(MS) | USERS, gpu(US, impossible=True) | USERS, "impossible", 1),
        (gpu(US, impossible=True) | USERS, gpu(US, impossible=True) | USERS, "impossible", 1),
        (gpu(US, impossible=True) | USERS, gpu(MS) | USERS, "undecided", 3),
        (gpu(MS), gpu(US, impossible=True), "inconclusive", 0),
        (gpu(MS, tuned=True), gpu(2 * MS), "undecided", 3),
        (gpu(MS, tuned=True), gpu(2 * MS, tuned=True), "slower", 4),
        (gpu(MS), FAILED, "new_failure", 1),
        (gpu(MS), FAILED | {"status": "crash"}, "new_failure", 1),
        (SKIPPED, FAILED, "new_failure", 1),
        (gpu(MS), SKIPPED, "missing", 1),
        (FAILED, FAILED, "still_failing", 0),
        (FAILED, gpu(MS), "fixed", 0),
        (SKIPPED, gpu(MS), "added", 0),
        (gpu(MS), UNTIMED, "untimed", 1),
        (UNTIMED, gpu(MS), "untimed", 0),
        (cpu(300) | {"tier": "library"}, cpu(60e3) | {"tier": "library"}, "slower", 4),
    ],
)
def test_verdicts(compare, base, new, verdict, code):
    entry, _ = compare([base, gpu(MS)], [new, gpu(MS)], code=code)
    assert (entry["verdict"], entry["gates"]) == (verdict, code != 0)


def test_a_failure_outranks_a_slowdown(compare):
    compare([gpu(MS), gpu(MS)], [gpu(2 * MS), FAILED], code=1)


def test_the_printed_times_are_those_of_the_ratio(compare):
    entry, table = compare([cpu(5 * MS, MS)], [cpu(9 * MS, 2 * MS)], code=4)
    assert entry["by_cpu_time"] and entry["ratio"] == pytest.approx(2)
    assert re.search(r"1\.0+ ms to 2\.0+ ms: \+100\.0% .* in processor time", table)


def test_intervals_widen_with_the_number_of_results(compare):
    others = [gpu(MS)] * 300
    unsteady = gpu(1.07 * MS, throttle="power")
    alone, _ = compare([gpu(MS)], [unsteady], code=4)
    among, _ = compare([gpu(MS), *others], [unsteady, *others], code=0)
    assert among["ratio_low"] < alone["ratio_low"] < alone["ratio_high"] < among["ratio_high"]


def test_rounds_that_agree_narrow_the_interval(compare):
    once, _ = compare([gpu(MS)], [gpu(MS)], code=0)
    thrice, _ = compare([gpu(MS, MS, MS)], [gpu(MS, MS, MS)], code=0)
    assert 1 < thrice["ratio_high"] < once["ratio_high"]


@pytest.mark.parametrize(("threshold", "code"), [("0%", 4), ("7.5%", 4), ("12%", 0)])
def test_threshold(compare, threshold, code):
    _, table = compare([gpu(MS)], [gpu(1.1 * MS)], "--threshold", threshold, code=code)
    assert f"threshold of {threshold}" in table


def test_a_large_slowdown_within_the_threshold_passes(compare):
    compare([cpu(MS, MS)], [cpu(MS, 1.6 * MS)], code=3)
    compare([cpu(MS, MS)], [cpu(MS, 1.6 * MS)], "--threshold", "70%", code=0)


@pytest.mark.parametrize("threshold", ["5", "0.05", "%", "-1%", "nan%", "5%%", "five"])
def test_a_bad_threshold(compare, threshold):
    _, message = compare([gpu(MS)], [gpu(MS)], f"--threshold={threshold}", code=2)
    assert "percentage" in message


def test_allow_missing(compare):
    compare([gpu(MS), gpu(MS)], [gpu(MS)], code=1)
    compare([gpu(MS), gpu(MS)], [gpu(MS)], "--allow-missing", code=0)
    compare([gpu(MS), gpu(MS)], [gpu(MS), FAILED], "--allow-missing", code=1)


@pytest.mark.parametrize("field", ["device_name", "cache"])
def test_allow_different(compare, field):
    base, new = [gpu(MS)], [gpu(2 * MS) | {field: "other"}]
    assert "--allow-different" in compare(base, new, code=2)[1]
    compare(base, new, "--allow-different", code=4)


def test_runs_that_cannot_be_compared(tlbench, plant, compare):
    assert "no result in common" in compare([gpu(MS)], [gpu(MS, kernel="other")], code=3)[1]
    assert "no time could be compared" in compare([UNTIMED], [gpu(MS)], code=3)[1]
    compare([gpu(MS)], [FAILED], code=1)
    compare([UNTIMED], [UNTIMED], code=0)
    whole, cut = plant("whole.json", [gpu(MS)]), plant("cut.json", [gpu(MS)], exit_code=None)
    for operands in ((whole, cut), (cut, whole)):
        assert "cut.json did not finish" in tlbench("compare", *operands, code=3).err


LOOSE = {"error_limit": 0.04, "case_options": {"error_limit": 0.04}}


@pytest.mark.parametrize(
    ("change", "grew", "loosened"),
    [
        ({"max_rel_error": 3e-7}, False, False),
        ({"max_rel_error": 3e-6}, True, False),
        ({"error_limit": 1.1e-5, "seed": 99}, False, False),
        (LOOSE, False, True),
        (LOOSE | {"max_rel_error": 1e-4}, True, True),
        ({"error_limit": 1e-3, "precision": "tf32"}, False, True),
        ({"correlation_limit": 0.5, "case_options": {"correlation_limit": 0.5}}, False, True),
    ],
)
def test_errors_and_limits(compare, change, grew, loosened):
    base = gpu(MS, max_rel_error=5e-8, error_limit=1e-5)
    entry, table = compare([base], [base | change], code=0)
    assert (entry["error_grew"], entry["limit_loosened"]) == (grew, loosened)
    assert ("has grown" in table, "loosened" in table) == (grew, loosened)


def test_operands(tlbench):
    for label in ("main", "branch", "main"):
        tlbench(*RUN, "--no-time", "--label", label, code=0)
    tlbench(*RUN, "--no-time", "--db", "other.db", "--label", "elsewhere", code=0)
    tlbench("report", "2", "--format", "json", "--output", "saved.json", code=0)
    runs = {"1": 1, "main": 3, "branch": 2, "tlbench.db": 3, "other.db": 1, "saved.json": 2}
    for operand, run_id in runs.items():
        base = tlbench("compare", operand, "3", "--format", "json", code=0).json["base"]
        assert (base["id"], base["label"] == "elsewhere") == (run_id, operand == "other.db")
    assert "nightly" in tlbench("compare", "nightly", "3", code=2).err
    assert "holds no run" in tlbench("compare", "1", tlbench.write("x.json", "{}"), code=2).err
    assert "two runs" in tlbench("compare", "1", code=2).err


def test_a_result_that_lost_its_time_is_named(compare):
    _, table = compare([gpu(MS), gpu(MS)], [UNTIMED, gpu(MS)], code=1)
    assert "Timed before, and not now k0 on" in table
    compare([gpu(MS), gpu(MS)], [UNTIMED, gpu(MS)], "--allow-missing", code=0)
    _, table = compare([UNTIMED, gpu(MS)], [UNTIMED, gpu(MS)], code=0)
    assert "Timed before" not in table


def test_a_pass_says_what_it_could_have_missed(compare):
    entry, table = compare([cpu(MS), gpu(MS)], [cpu(1.1 * MS), gpu(MS)], code=0)
    assert f"up to {100 * (entry['ratio_high'] - 1):.1f}% could have been missed" in table
    assert "a slowdown of any size" in compare([UNTIMED], [UNTIMED], code=0)[1]
    _, table = compare([UNTIMED, gpu(MS)], [gpu(MS), gpu(MS)], code=0)
    assert "For 1 result no time was compared" in table


def test_a_side_that_alone_was_tuned_is_named(compare):
    entry, table = compare([gpu(MS, tuned=True)], [gpu(2 * MS)], code=3)
    assert entry["only_tuned"] == "base" and "only the base was tuned" in table
    entry, table = compare([gpu(2 * MS)], [gpu(MS, tuned=True)], code=0)
    assert entry["only_tuned"] == "new" and "--untuned" in table


def files(name, contents):
    return {"inputs": {"a": {"file": name, "path": f"/{name}", "hash": contents}}}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"case_options": {"name": "layer1"}}, {"case_options": {"name": "layer2"}}),
        ({"case_options": files("1.npy", "1")}, {"case_options": files("2.npy", "2")}),
        ({"case_options": {}}, {"case_options": {"error_limit": 0.01}}),
        ({"case_options": {}}, {"case_options": {"unaligned": True}}),
        ({"seed": 1}, {"seed": 2}),
    ],
)
def test_cases_that_differ_are_never_merged(compare, first, second):
    def run(one, other):
        return [one | first | {"kernel": "k"}, other | second | {"kernel": "k"}]

    compare(run(FAILED, gpu(MS)), run(gpu(MS), FAILED), code=1)
    compare(run(gpu(MS), gpu(MS)), run(gpu(MS), gpu(2 * MS)), code=4)
    compare(run(gpu(MS), gpu(2 * MS)), run(gpu(MS), gpu(2 * MS))[::-1], code=0)
    compare(run(gpu(MS), gpu(MS)), run(gpu(MS), gpu(MS))[:1], code=1)


def test_input_files_match_by_their_contents(compare):
    base = [gpu(MS, case_options=files("a.npy", "1"))]
    _, table = compare(base, [gpu(2 * MS, case_options=files("moved.npy", "1"))], code=4)
    assert "a from moved.npy" in table
    compare(base, [gpu(MS, case_options=files("a.npy", "2"))], code=3)


def test_cases_that_differ_only_in_name_both_run(tlbench):
    cases = [{"op": "add", "name": name, "params": {"n": 9}} for name in ("up", "down")]
    suite = tlbench.write("s.yaml", json.dumps({"cases": cases}))
    flags = ("--backend", "cpu", "--no-time", "--format", "json")
    rows = tlbench("run", "--suite", suite, *flags, code=0).results
    assert [row["case_options"]["name"] for row in rows] == ["up", "down"]


def test_repeat_stores_every_round(tlbench):
    (row,) = tlbench(*RUN, "--repeat", 3, "--format", "json", code=0).results
    samples = tlbench.sql("SELECT round, ns FROM samples")
    assert {number for number, _ in samples} == {0, 1, 2}
    assert (len(row["rounds"]), row["sample_count"]) == (3, len(samples))
    for i, figures in enumerate(row["rounds"]):
        own = [ns for number, ns in samples if number == i]
        assert figures["median_ns"] == pytest.approx(statistics.median(own))


def test_roofline_fields(real):
    (row,), (device,) = real["results"], real["run"]["devices"]
    seconds = {
        "memory": row["bytes"] / device["bandwidth"],
        "arithmetic": row["flops"] / device["f32_flops"],
    }
    assert (row["bytes"], row["flops"], row["impossible"]) == (1200, 100, False)
    assert row["bound"] == max(seconds, key=seconds.get)
    assert row["limit_share"] == pytest.approx(max(seconds.values()) * 1e9 / row["median_ns"])


@pytest.mark.parametrize(
    ("ns", "sentence"),
    [
        (2 * MS, "k0 is faster than k1: 2.000 times as fast"),
        (MS / 2, "k1 is faster than k0: 2.000 times as fast"),
        (1.001 * MS, "k0 and k1 cannot be told apart"),
    ],
)
def test_two_files_in_one_run(tlbench, plant, ns, sentence):
    run = plant("run.json", [gpu(MS, builtin=False), gpu(ns, builtin=False)])
    assert sentence in tlbench("report", run, code=0).out


def test_a_kernel_with_pinned_inputs_is_labelled(tlbench):
    tlbench.need("opencl")
    tlbench.write("a.cl", ADD)
    tlbench.write("pin.cl", ADD.replace("*/", "fill: {a: 0, b: 1}\n*/"))
    flags = ("--set", "n=100", "--backend", "opencl")
    out = tlbench("run", "a.cl", "pin.cl", *flags, "--kernel", "none", code=0).out
    assert "pin.cl [pinned]" in out and "constant inputs: a, b" in out
    assert dict(tlbench.sql("SELECT kernel, pinned FROM results")) == {
        "a.cl": None,
        "pin.cl": "a, b",
    }
    assert "with pinned inputs a, b" in tlbench("check", "pin.cl", *flags, code=0).out
