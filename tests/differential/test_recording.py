"""The simulator gives what an H100 gave. compare.py shows the operands of a disagreement."""

import os
import re
from pathlib import Path

import catalogue
import numpy as np
import pytest
import verdicts
from jobs import Answer, Outcome, fingerprint, run

BINARY = Path(os.environ.get("TLBENCH", Path(__file__).parents[2] / "build/tlbench")).resolve()
RUNNER = BINARY.parent / "tests/differential/runner"
# Valid spellings that the simulator must skip. docs/simulator-design.md lists them in words.
LACKING = re.compile(
    r"v(add|sub|absdiff|min|max)\.|v\w+\..* %d0\.[bh]|fma\.r[zmp]\..*bf16|fma\.rn\.oob"
    r"|cvt\.pack\.sat\.[us]2|lop3\.(and|or)|atom.*b128|isspacep\.const|mbarrier\.pending_count"
)


@pytest.fixture(scope="module")
def recorded():
    jobs = catalogue.candidates()
    return {name: (jobs[name], record) for name, record in verdicts.load().items()}


@pytest.mark.parametrize("level", ["base", "avx2"])
def test_the_simulator_agrees_with_the_card(recorded, level, monkeypatch):
    monkeypatch.setenv("TLBENCH_CPU_LEVEL", level)
    jobs, records = zip(*recorded.values(), strict=True)
    stale = [job.name for job, r in recorded.values() if fingerprint(job.encoded()) != r.job]
    assert not stale, "these have changed, so record them again"
    wrong = [
        f"{job.name}: {answer.data.decode() if answer.outcome else 'other results'}"
        for job, record, answer in zip(jobs, records, run(RUNNER, "sim", jobs), strict=True)
        if not (
            answer.outcome == Outcome.LACKING
            if LACKING.match(job.name)
            else verdicts.agrees(job, record, answer)
        )
    ]
    assert len(jobs) > 4000
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("name, steps", [("add.rz.f32", 1), ("ex2.approx.f32", 8)])
def test_one_wrong_result_is_a_disagreement(recorded, name, steps):
    job, record = recorded[name]
    (answer,) = run(RUNNER, "sim", [job])
    bits = np.frombuffer(answer.data, np.uint32).copy()
    bits[5] += steps
    assert verdicts.agrees(job, record, answer)
    assert not verdicts.agrees(job, record, Answer(Outcome.RAN, bits.tobytes()))
