"""The runs in tests/stored give the reports that stand beside them, in format-N.txt.

After a deliberate change to a report, TLBENCH_UPDATE_GOLDEN=1 writes those files afresh.
"""

import json
import os
import re
import shutil

import pytest
from conftest import ROOT

STORED = ROOT / "tests/stored"
FORMATS = ("table", "csv", "markdown", "junit", "html")
COMMANDS = [
    *(f"report RUN --format {kind}" for kind in FORMATS),
    "report RUN --verbose",
    "report RUN --status pass --baseline opencl",
    *(f"report RUN --history --format {kind}" for kind in ("table", "csv", "markdown")),
    *(f"compare RUN changed.json --format {kind}" for kind in (*FORMATS, "json")),
]


def changed(receipt):
    """A later run in which the pass is much slower, and what was skipped fails."""
    rows = receipt["results"]
    failure = next(row for row in rows if row["status"] == "fail")
    verdict = {name: failure[name] for name in ("status", "cause", "reason", "detail")}
    for row in rows:
        if row["status"] == "skip":
            row |= verdict
        for figures in [row, *row["rounds"]] if row["status"] == "pass" else []:
            times = {"median_ns", "low_ns", "high_ns", "min_ns", "cpu_ns"} & figures.keys()
            figures |= {name: figures[name] * 1024 for name in times}
    return json.dumps(receipt)


def transcript(tlbench, run):
    """Of a page, only its data. Figures keep 12 digits, since exp and log may round otherwise."""
    parts = []
    for command in COMMANDS:
        done = tlbench(*command.replace("RUN", run).split(), env={"GITHUB_ACTIONS": ""})
        page = re.search(r'id="data">(.*?)</script>', done.out)
        shown = page[1] + "\n" if page else done.out
        shown = re.sub(r"\d+\.\d{7,}(e-\d+)?", lambda m: f"{float(m[0]):.12g}", shown)
        shown = shown.replace('  "state": "finished",\n', "")  # a receipt of format 1 has none
        parts.append(f"$ tlbench {command}\n{shown}{done.err}exit {done.code}\n")
    return "\n".join(parts)


@pytest.mark.parametrize("database", sorted(STORED.glob("*.db")), ids=lambda path: path.stem)
def test_a_stored_run_gives_its_stored_reports(tlbench, database):
    receipt, expected = database.with_suffix(".json"), database.with_suffix(".txt")
    shutil.copy(database, tlbench.folder / "tlbench.db")
    tlbench.write("changed.json", changed(json.loads(receipt.read_text())))
    if os.environ.get("TLBENCH_UPDATE_GOLDEN"):
        expected.write_text(transcript(tlbench, "1"))
    for run in ("1", str(receipt)):
        assert transcript(tlbench, run) == expected.read_text()
    assert tlbench("report", receipt, "--format", "json", code=0).out == receipt.read_text()


def test_the_json_has_every_column_of_the_database(tlbench):
    receipt = tlbench("run", "--op", "add", "--backend", "cpu", "--format", "json", code=0).json
    names = "SELECT name FROM pragma_table_info(?)"
    assert list(receipt["results"][0]) == [name for (name,) in tlbench.sql(names, "results")]
    assert {name for (name,) in tlbench.sql(names, "runs")} - receipt["run"].keys() == {"process"}


def test_a_merge_refuses_a_word_that_it_would_lose(tlbench):
    receipt = json.loads((STORED / "format-2.json").read_text())
    receipt["run"]["notes"] = [{"kind": "omen", "kernel": None, "device": None, "text": "soon"}]
    path = tlbench.write("newer.json", json.dumps(receipt))
    assert "notes[0]: 'kind' should be a word" in tlbench("merge", path, code=2).err
