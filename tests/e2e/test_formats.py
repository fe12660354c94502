"""Reports in every format, with filters, histories, and text that is out to do harm."""

import csv
import io
import json
import re
import xml.etree.ElementTree as ElementTree

import pytest
from conftest import ADD, WRONG_ADD

HOSTILE = "=1+1 <script>alert(1)</script> \"q\" 'q' | `x` ]]> \x1b[31m\n::error::no %0A'; DROP"
HOSTILE_FILE = "=a<img src=x>|\x1b[2J,\n::stop::'.cl"
CASE = ("--set", "n=300", "--backend", "cpu,opencl")


@pytest.fixture
def mixed(tlbench):
    """Two runs, of which the second has a failure."""
    tlbench.need("opencl")
    tlbench("run", tlbench.write("k.cl", ADD), *CASE, "--label", "good", code=0)
    return tlbench("run", tlbench.write("k.cl", WRONG_ADD), *CASE, "--format", "json", code=1)


def test_each_format_has_every_result(tlbench, mixed):
    def report(kind, *flags):
        return tlbench("report", "--format", kind, *flags, code=0).out

    rows = list(csv.DictReader(io.StringIO(report("csv"))))
    assert [(r["kernel"], r["status"]) for r in rows] == [
        (r["kernel"], r["status"]) for r in mixed.results
    ]
    junit = ElementTree.fromstring(report("junit"))
    assert len(junit.findall(".//testcase")) == len(rows) == int(junit.get("tests"))
    assert len(junit.findall(".//failure")) == 1 == int(junit.get("failures"))
    markdown = report("markdown")
    assert "FAIL" in markdown.splitlines()[0] and "tlbench check k.cl --set n=1 " in markdown
    tlbench.write("run.json", mixed.out)
    assert tlbench("report", "run.json", code=0).out == report("table")
    for kind in ("csv", "junit", "markdown", "html", "json"):
        assert "k.cl" in tlbench("compare", "good", "run.json", "--format", kind, code=1).out
        assert "k.cl" in tlbench("check", "k.cl", "--set", "n=3", "--format", kind, code=1).out


def test_filters_never_turn_a_failure_into_a_pass(tlbench, mixed):
    def kernels(*flags):
        return {r["kernel"] for r in tlbench("report", "--format", "json", *flags, code=0).results}

    assert kernels("--status", "fail") == kernels("--kernel", "k.cl") == {"k.cl"}
    assert kernels("--backend", "cpu", "--op", "add") == {"add/cpu"}
    table = tlbench("report", "--backend", "cpu", code=0).out
    assert "The filter hides 1 failure" in table and table.splitlines()[-1].startswith("FAIL")
    junit = tlbench("report", "--backend", "cpu", "--format", "junit", code=0).out
    assert "<error" in junit or "<failure" in junit
    assert "opencl" in tlbench("report", "--backend", "opncl", code=2).err
    assert "vs opencl" in tlbench("report", "--baseline", "opencl", code=0).out


def test_history(tlbench, mixed):
    done = tlbench("report", "--history", "--kernel", "k.cl", "--format", "json", code=0)
    assert [point["status"] for point in done.results[0]["history"]] == ["pass", "fail"]
    assert "good" in tlbench("report", "--history", code=0).out


def test_annotations_point_at_the_kernel(tlbench, mixed):
    actions = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tlbench.folder)}
    tlbench.write("src/k.cl", ADD.replace("int i =", "int i = = "))
    done = tlbench("check", "src/k.cl", "--set", "n=3", env=actions, code=1)
    assert re.search(r"^::error file=src/k.cl,line=9\b", done.err, re.M), done.err
    assert "::error" not in tlbench("check", "src/k.cl", "--set", "n=3", code=1).err


def test_hostile_text_stays_text(tlbench):
    tlbench.need("opencl")
    log = WRONG_ADD + "#error <script> | ]]> \x1b[31m ``` ##[error]\n"
    files = [tlbench.write(HOSTILE_FILE, WRONG_ADD), tlbench.write("log.cl", log)]
    case = {"op": "add", "name": HOSTILE, "params": {"n": 300}}
    tlbench.write("s.yaml", json.dumps({"cases": [case]}))
    flags = ("--suite", "s.yaml", "--backend", "opencl", "--label", HOSTILE, "--verbose")
    done = tlbench("run", *files, *flags, env={"GITHUB_ACTIONS": "true"}, code=1)
    commands = re.findall(r"^\s*::(\S+)", done.out + done.err, re.M)
    assert commands == ["error"] * 2 and "##[" not in done.out + done.err
    assert tlbench.sql("SELECT label FROM runs") == [(HOSTILE,)]

    kinds = ("table", "csv", "markdown", "junit", "html")
    out = {kind: tlbench("report", "--format", kind, code=0).out for kind in kinds}
    assert not any("\x1b" in text for text in [*out.values(), done.out, done.err])
    assert tlbench("report", "--format", "json").json["run"]["label"] == HOSTILE
    rows = list(csv.reader(io.StringIO(out["csv"])))
    assert len({len(row) for row in rows}) == 1
    assert not any(cell.startswith("=") for row in rows for cell in row)
    assert len(ElementTree.fromstring(out["junit"]).findall(".//testcase")) == len(rows) - 1
    assert "<script>alert" not in out["html"] and "<img" not in out["html"]
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$", "", out["markdown"])
    prose = re.sub(r"(?<!\\)(`+).*?\1(?!`)", "", prose)
    assert not re.search(r"(?<!\\)<(script|img)", prose)
    for table in re.findall(r"(?m)(?:^\|.*\n)+", out["markdown"]):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1


def test_replay_says_what_differs(tlbench, mixed):
    tlbench.write("run.json", mixed.out)
    assert "as before" in tlbench("replay", "run.json", "--no-time", code=1).out
    tlbench.write("k.cl", ADD)
    done = tlbench("replay", "run.json", "--no-time", code=0)
    differences = done.out.split("Against the replayed run")[1]
    assert "k.cl has changed" in done.err and "fail" in differences and "pass" in differences
