"""End-to-end tests run the real binary (TLBENCH, else build/tlbench) in a folder of their own."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TLBENCH", ROOT / "build/tlbench")).resolve()
# Backends whose absence is a failure. Any other missing backend skips its tests.
REQUIRED = os.environ.get("TLBENCH_TEST_REQUIRE", "").split(",")
# A Python with PyTorch: Debian's, unless another is named.
TORCH = {"TLBENCH_PYTHON": os.environ.get("TLBENCH_PYTHON", "/usr/bin/python3")}

os.environ.setdefault("TLBENCH_CACHE", str(ROOT / "build/test-cache"))
# The other tests disturb the CPU, so each timed run would wait for a calm that does not come.
os.environ.setdefault("TLBENCH_PATIENCE", "0")

# y = a + b in OpenCL C. TERM is added to each element.
ADD = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
define: {TERM: 0}
*/
__kernel void add(__global const float *a, __global const float *b, __global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = a[i] + b[i] + TERM;
}
"""
WRONG_ADD = ADD.replace("TERM: 0", "TERM: 1")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def results(self):
        return self.json["results"]

    @property
    def failures(self):
        return [r for r in self.results if r["status"] not in ("pass", "skip")]

    def __str__(self):
        return f"exit {self.code}\n{self.out[-3000:]}\n{self.err[-3000:]}"


class Tlbench:
    def __init__(self, folder):
        self.folder = folder
        self.simulates = False  # most tests are about something else
        self.env = dict(os.environ, TLBENCH_DB=str(folder / "tlbench.db"))

    def __call__(self, *args, code=None, env=None):
        """Runs the binary. With `code`, any other exit code fails the test."""
        names_simulator = any(re.search(r"(^|[,=])sim(:|,|$)", str(word)) for word in args)
        if args and args[0] in ("check", "tune") and not (self.simulates or names_simulator):
            args = (args[0], "--no-sim", *args[1:])
        done = subprocess.run(
            [BINARY, *map(str, args)],
            cwd=self.folder,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=900,
        )
        outcome = Outcome(done.returncode, done.stdout, done.stderr)
        assert code is None or outcome.code == code, str(outcome)
        return outcome

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def copy_example(self, name):
        shutil.copytree(ROOT / "examples" / name, self.folder, dirs_exist_ok=True)

    def connect(self):
        return sqlite3.connect(self.folder / "tlbench.db")

    def sql(self, query, *values):
        connection = self.connect()
        try:
            return connection.execute(query, values).fetchall()
        finally:
            connection.close()

    def has(self, backend):
        if backend not in _available:
            probe = self("run", "--op", "softmax", "--backend", backend, "--dry-run")
            _available[backend] = probe.code == 0
        return _available[backend]

    def need(self, backend):
        """Skips the test, or fails it if the backend is required, where there is no device."""
        if not self.has(backend):
            (pytest.fail if backend in REQUIRED else pytest.skip)(f"no {backend} device")

    def need_futhark(self):
        """Likewise for its compiler."""
        if "futhark" not in _available:
            checkup = self("doctor", "--backend", "cpu", "--format", "json", code=0).out
            _available["futhark"] = "compiled by Futhark" in checkup
        if not _available["futhark"]:
            stop = pytest.fail if "futhark" in REQUIRED else pytest.skip
            stop("no Futhark compiler: run packaging/tlbench-install futhark")


_available = {}


@pytest.fixture
def tlbench(tmp_path):
    return Tlbench(tmp_path)


@pytest.fixture
def simulating(tlbench):
    """The binary as users run it, with the simulator in every check."""
    tlbench.simulates = True
    return tlbench
