"""Each file of a command is judged on its own code, whatever the others load or change."""

import subprocess

import pytest
from conftest import TORCH

FLAGS = ("--set", "n=1000", "--backend", "cpu", "--format", "json")
COMMANDS = [("check", "--pattern", "signed"), ("run", "--kernel", "none")]
CALLS_LIBRARY = """/* tlbench
op: add
args: a, b, y, n
options: -L. -lf
*/
#include <tlbench.h>
float f(float, float);
int add(const tlbench_call *call) {
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    for (long i = 0; i < call->args[3].integer; i++)
        ((float *)call->args[2].pointer)[i] = f(a[i], b[i]);
    return 0;
}
"""


def statuses(done):
    return {r["kernel"]: r["status"] for r in done.results}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("order", [("right", "wrong"), ("wrong", "right")])
def test_libraries_of_one_name(tlbench, command, order):
    for folder, sign in (("right", "+"), ("wrong", "-")):
        tlbench.write(f"{folder}/k.c", CALLS_LIBRARY)
        tlbench.write(f"{folder}/f.c", f"float f(float a, float b) {{ return a {sign} b; }}")
        build = ["cc", "-shared", "-fPIC", "f.c", "-o", "libf.so"]
        subprocess.run(build, cwd=tlbench.folder / folder, check=True)
    done = tlbench(*command, *(f"{folder}/k.c" for folder in order), *FLAGS, code=1)
    assert statuses(done) == {"right/k.c": "pass", "wrong/k.c": "fail"}


def test_modules_of_one_name(tlbench):
    for folder, sign in (("right", "+"), ("wrong", "-")):
        tlbench.write(
            f"{folder}/k.py",
            "# tlbench\n# op: add\nimport impl\ndef add(a, b):\n    return impl.f(a, b)\n",
        )
        tlbench.write(f"{folder}/impl.py", f"def f(a, b):\n    return a {sign} b\n")
    done = tlbench(*COMMANDS[0], "right/k.py", "wrong/k.py", *FLAGS, env=TORCH, code=1)
    assert statuses(done) == {"right/k.py": "pass", "wrong/k.py": "fail"}


def test_a_patch_of_pytorch_reaches_no_other_kernel(tlbench):
    patch = "import torch\ntorch.add = torch.Tensor.__add__ = torch.sub\n"
    tlbench.write("k.py", f"# tlbench\n# op: add\n{patch}def add(a, b):\n    return b - (-a)\n")
    done = tlbench("run", "k.py", "--kernel", "add/pytorch", *FLAGS, env=TORCH, code=0)
    assert statuses(done) == {"k.py": "pass", "add/pytorch": "pass"}


def test_files_in_workers_of_their_own_are_sampled_in_turns(tlbench):
    for name in ("one", "two"):
        tlbench.write(
            f"{name}.c",
            CALLS_LIBRARY.replace("options: -L. -lf\n", "")
            + "float f(float a, float b) { return a + b; }",
        )
    one, two = tlbench(*COMMANDS[1], "one.c", "two.c", *FLAGS, code=0).results
    assert one["sample_count"] == two["sample_count"] >= 3
