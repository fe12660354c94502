"""Every job, and which of them are valid PTX."""

import bisect
import re
import subprocess
import tempfile
from itertools import accumulate
from pathlib import Path

import arithmetic
import copies
import matrices
import memory
from jobs import PREAMBLE, Job


def candidates() -> dict[str, Job]:
    return {job.name: job for part in (arithmetic, memory, matrices, copies) for job in part.jobs()}


def accepted_by_ptxas(jobs: list[Job]) -> list[Job]:
    """One run names the lines of all invalid ones. A last wrong kernel spares it the compiling."""
    entries = [job.entry(f"job{i}") for i, job in enumerate(jobs)]
    entries.append(".entry last() { .reg .b32 %x; add.rz.u32 %x, %x, %x; }\n")
    starts = list(accumulate(text.count("\n") for text in [PREAMBLE, *entries]))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "all.ptx").write_text(PREAMBLE + "".join(entries))
        command = ["ptxas", "-arch=sm_90a", "all.ptx"]
        log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    lines = re.findall(r"line (\d+); error", log)
    invalid = {bisect.bisect_left(starts, int(line)) - 1 for line in lines}
    if len(jobs) not in invalid:
        raise RuntimeError(f"ptxas gave up early:\n{log[-500:]}")
    return [job for i, job in enumerate(jobs) if i not in invalid]
