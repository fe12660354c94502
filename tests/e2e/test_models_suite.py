"""The suite `models`, and the script that makes it."""

import subprocess
import sys

from conftest import ROOT


def test_the_suite_is_what_its_script_prints():
    script = ROOT / "scripts/generate-models-suite"
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert printed.stdout == (ROOT / "suites/models.yaml").read_text()


def test_it_spans_the_batches_and_contexts_of_serving(tlbench):
    args = ("run", "--suite", "models", "--backend", "cpu", "--dry-run", "--format", "json")
    plan = tlbench(*args, code=0).json["plan"]
    attention = [t["params"] for t in plan if t["op"] == "attention"]
    assert len(plan) >= 150
    assert {1, 256} <= {p["batch"] for p in attention}
    assert {128, 32768} <= {p["kv_len"] for p in attention}
