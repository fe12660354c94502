"""The wheel's `tlbench` command: the program, with this interpreter for whatever is in Python."""

import os
import sys

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin")
PROGRAM = os.path.join(FOLDER, "tlbench")


def environment() -> dict[str, str]:
    return {
        **os.environ,
        "TLBENCH_PYTHON": os.environ.get("TLBENCH_PYTHON") or sys.executable,
        "TLBENCH_WORKER_LIBRARY": os.path.join(FOLDER, "tlbench-worker.so"),
    }


def main() -> None:
    os.execve(PROGRAM, ["tlbench", *sys.argv[1:]], environment())
