"""`list` and `devices`."""

import re

import pytest
from conftest import ROOT

NOUNS = ["ops", "kernels", "suites", "support"]


def widest(text):
    return max(len(line) for line in text.splitlines())


def listed(tlbench, noun, *flags):
    return tlbench("list", noun, "--format", "json", *flags, code=0).json[noun]


@pytest.mark.parametrize("noun", NOUNS)
@pytest.mark.parametrize("flags", [[], ["--verbose"]])
def test_a_list_fits_the_page_and_names_every_item(tlbench, noun, flags):
    table = tlbench("list", noun, *flags, code=0).out
    items = listed(tlbench, noun)
    assert items and widest(table) <= 100
    assert all(item.get("name", item.get("op")) in table for item in items)
    assert not (tlbench.folder / "tlbench.db").exists()


def test_an_op_in_full(tlbench):
    table = tlbench("list", "ops", "--op", "rmsnorm", code=0).out
    for fact in ["x[rows, cols], w[cols]", "eps=1e-5", "f32: error under 1.0e-04", "outliers"]:
        assert fact in table
    [op] = listed(tlbench, "ops", "--op", "matmul_i2s")
    assert [t["dtype"] for t in op["outputs"]] == ["f32"]
    assert op["tolerances"]["i8"]["exact"]


def test_every_op_has_a_tolerance_for_each_dtype(tlbench):
    for op in listed(tlbench, "ops"):
        assert list(op["tolerances"]) == op["dtypes"], op["name"]


def test_kernels_are_those_in_the_tree(tlbench):
    names = {f"matmul/{path.stem}" for path in (ROOT / "kernels/matmul").iterdir()}
    kernels = {k["name"]: k for k in listed(tlbench, "kernels", "--op", "matmul")}
    assert set(kernels) == names
    assert kernels["matmul/cpu"]["backends"] == ["cpu"]


def test_op_narrows_the_suites(tlbench):
    cases = {s["name"]: s["cases"] for s in listed(tlbench, "suites", "--op", "conv2d")}
    assert cases["smoke"] == 1 and "norm" not in cases


def test_runs(tlbench):
    assert "no database" in tlbench("list", "runs", code=2).err
    line = ["run", "--op", "add", "--set", "n=100", "--backend", "cpu", "--no-time"]
    tlbench(*line, "--label", "first", code=0)
    tlbench(*line, "--label", "long " * 30, code=0)
    runs = listed(tlbench, "runs")
    assert [(r["id"], r["failed"]) for r in runs] == [(1, 0), (2, 0)]
    table = tlbench("list", "runs", code=0).out
    assert re.search(rf"1 \d{{4}}-\d\d-\d\d \d\d:\d\d first +{runs[0]['passed']} +0", table)
    assert widest(table) <= 100


@pytest.mark.parametrize(
    "words, message",
    [
        (["list"], "say what to list"),
        (["list", "kernls"], "did you mean 'kernels'"),
        (["list", "ops", "extra"], "unexpected argument 'extra'"),
        (["list", "ops", "--op", "sofmax"], "did you mean 'softmax'"),
        (["devices", "--backend", "vulcan"], "did you mean 'vulkan'"),
    ],
)
def test_bad_usage(tlbench, words, message):
    assert message in tlbench(*words, code=2).err


def test_the_docs_hold_the_support_table(tlbench):
    table = tlbench("list", "support", code=0).out
    page = (ROOT / "docs/support.md").read_text()
    assert f"\n\n{table}\n" in page, "paste `tlbench list support` into docs/support.md"


def test_devices_accounts_for_every_backend(tlbench):
    found = tlbench("devices", "--format", "json", code=0).json
    present = {d["backend"] for d in found["devices"]}
    absent = {a["name"].split(":")[0] for a in found["unavailable"] if a["reason"]}
    assert present | absent == set("cpu cuda hip opencl vulkan opengl webgpu sim".split())
    table = tlbench("devices", code=0).out
    assert widest(table) <= 100
    assert table.count("(software)") == sum(
        d["software"] and d["backend"] != "sim" for d in found["devices"]
    )
    assert table.count("loop cap") == sum(d["loop_cap"] > 0 for d in found["devices"])


def test_a_named_device_must_be_there(tlbench):
    assert "no such device" in tlbench("devices", "--device", "cpu:7", code=3).out
