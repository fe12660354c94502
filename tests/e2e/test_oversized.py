"""A file over its limit is refused by its size."""

import os
import resource
import subprocess

import pytest
from conftest import ADD, BINARY

HOST = '/* tlbench\nop: add\nargs: y\nentry: f\n*/\n#include "big.h"\n'


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))


@pytest.mark.parametrize(
    "name, command",
    [
        ("big.json", "report big.json"),
        ("big.json", "compare big.json big.json"),
        ("big.json", "replay big.json"),
        ("big.json", "merge big.json"),
        ("big.json", "run --model big.json"),
        ("big.index.json", "run --op add --input a=big.index.json:a"),
        ("big.yaml", "run --suite big.yaml"),
        ("big.yaml", "check big.yaml"),
        ("big.cl", "check big.cl"),
        ("big.cl", "new add --from big.cl"),
        ("big.py", "run --op big.py"),
        ("big.py", "check k.py"),
        ("big.h", "check k.cl"),
        ("big.h", "check k.c"),
        ("big.h", "list ops --op k.c"),
    ],
)
def test_refusal(tlbench, name, command):
    tlbench.write("k.cl", ADD + '#include "big.h"\n')
    tlbench.write("k.c", HOST)
    tlbench.write("k.py", "# tlbench\n# op: add\nimport big\ndef f(a, b):\n    return a + b\n")
    os.truncate(tlbench.folder / tlbench.write(name, "{"), 3 << 30)
    options = {"cwd": tlbench.folder, "env": tlbench.env, "capture_output": True, "text": True}
    done = subprocess.run([BINARY, *command.split()], preexec_fn=cap, **options)
    assert done.returncode == 2 and f"{name} is larger than the limit" in done.stderr, done.stderr
