"""The totals of a suite's cases, such as the time of a layer."""

import csv
import json
from xml.etree import ElementTree

import pytest

SUITE = """cases:
  - {op: add, params: {n: 1000}, pattern: [signed, normal], counts: {layer: 3, other: 1}}
  - {op: silu, params: {n: 2000}, counts: {layer: 1 / 2.0}}
  - {op: mul, params: {n: 3000}, counts: {other: 1}, large: true}
  - {op: dequantize_q8_0, params: {n: 64}, counts: {layer: 1}}
"""
RUN = ("run", "--suite", "s.yaml", "--backend", "cpu")


def totals_of(outcome):
    return {total["name"]: total for total in outcome.json["run"]["totals"]}


def test_totals_are_in_every_format_and_survive_storing_and_filters(tlbench):
    tlbench.write("s.yaml", SUITE)
    done = tlbench(*RUN, "--format", "json", code=0)
    totals = totals_of(done)
    best = {
        op: min(r["median_ns"] for r in done.results if r["op"] == op)
        for op in ("add", "silu", "dequantize_q8_0")
    }
    layer = 3 * best["add"] + best["silu"] / 2 + best["dequantize_q8_0"]
    assert totals["layer"]["ns"] == pytest.approx(layer)
    times = [share["ns"] for share in totals["layer"]["ops"]]
    assert times == sorted(times, reverse=True) and sum(times) == pytest.approx(layer)
    assert totals["other"]["ns"] is None

    tlbench.write("run.json", done.out)
    tlbench("merge", "run.json", "--db", "other.db", code=0)
    for source in ((), ("run.json",), ("other.db",), ("--op", "silu")):
        assert totals_of(tlbench("report", *source, "--format", "json", code=0)) == totals
    reports = {
        name: tlbench("report", "--format", name, code=0).out
        for name in ("table", "markdown", "html", "junit")
    }
    for report in reports.values():
        assert "layer, f32" in report and "a time is missing for mul" in report
    assert ElementTree.fromstring(reports["junit"]).get("tests") == str(len(done.results))
    rows = csv.DictReader(tlbench("report", "--format", "csv", code=0).out.splitlines())
    (cell,) = [json.loads(row["totals"]) for row in rows if row["op"] == "silu"]
    assert [(t["name"], t["count"], t["ns"]) for t in cell] == [
        ("layer", 0.5, pytest.approx(layer))
    ]


def test_a_case_that_was_not_chosen_leaves_no_smaller_total(tlbench):
    tlbench.write("s.yaml", SUITE)
    layer = totals_of(tlbench(*RUN, "--op", "silu", "--format", "json", code=0))["layer"]
    assert layer["ns"] is None
    assert [share["op"] for share in layer["ops"] if share["ns"]] == ["silu"]
    assert "totals" not in tlbench(*RUN, "--no-time", "--format", "json", code=0).json["run"]


def test_two_suites_keep_their_totals_apart(tlbench):
    for name in ("s.yaml", "t.yaml"):
        tlbench.write(name, "cases:\n  - {op: add, params: {n: 8}, counts: {layer: 2}}\n")
    totals = totals_of(tlbench(*RUN, "--suite", "t.yaml", "--format", "json", code=0))
    counts = {name: total["ops"][0]["count"] for name, total in totals.items()}
    assert counts == {"layer of s.yaml": 2, "layer of t.yaml": 2}


def test_shards_give_a_total_once_they_are_merged(tlbench):
    tlbench.write("s.yaml", SUITE)
    for shard in (1, 2):
        done = tlbench(*RUN, "--shard", f"{shard}/2", "--format", "json", code=0)
        tlbench.write(f"{shard}.json", done.out)
    tlbench("merge", "1.json", "2.json", "--db", "all.db", code=0)
    assert totals_of(tlbench("report", "all.db", "--format", "json", code=0))["layer"]["ns"] > 0


@pytest.mark.parametrize(
    "counts, words", [("2", "counts"), ("{layer: 0}", "layer must be"), ("{layer: [1]}", "layer")]
)
def test_bad_counts(tlbench, counts, words):
    tlbench.write("s.yaml", f"cases:\n  - {{op: add, params: {{n: 8}}, counts: {counts}}}\n")
    error = tlbench(*RUN, code=2).err
    assert "s.yaml:2" in error and words in error
