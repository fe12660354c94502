"""The wheel, made of the binary that is under test, with its command and its two plugins."""

import os
import re
import subprocess
import sys
import sysconfig

import pytest
from conftest import ADD, BINARY, ROOT, WRONG_ADD

TESTS = """import numpy as np, os, pytest, tlbench

@pytest.mark.parametrize("term", [0, 0, 1])
def test_add(term):
    add = lambda a, b: a + b + np.float32(term)
    tlbench.assert_correct(add, op="add", arrays="numpy", set={"n": 4}, pattern="signed")
"""
KERNEL = (
    "# tlbench\n# op: add\n# define: {TLBENCH_ARRAYS: numpy}\ndef add(a, b):\n    return a + b\n"
)
PROJECT = """cmake_minimum_required(VERSION 3.16)
project(kernels NONE)
enable_testing()
find_package(tlbench REQUIRED)
tlbench_add_test("my kernels/right.cl" OPTIONS --set n=9 --backend sim)
tlbench_add_test(NAME wrong FILES wrong.cl OPTIONS --set n=9 --backend sim)
"""


def shell(*words, code=0, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == code, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The variables with which the installed wheel is found."""
    folder = tmp_path_factory.mktemp("wheel")
    built = os.environ | {"TLBENCH_BUILD": str(BINARY.parent), "MAKEFLAGS": "n"}
    shell(
        sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT, env=built
    )
    (wheel,) = folder.glob("tlbench-*-py3-none-linux_*.whl")
    options = ["--no-deps", "--no-index", "--ignore-installed", "--prefix", folder]
    shell(sys.executable, "-m", "pip", "install", *options, wheel)
    packages = sysconfig.get_path("platlib", vars={"platbase": folder})
    return {"PYTHONPATH": packages, "PATH": f"{folder}/bin:{os.environ['PATH']}"}


@pytest.fixture
def user(tlbench, installed):
    variables = tlbench.env | installed | {"TMPDIR": str(tlbench.folder), "TLBENCH_PYTHON": ""}
    return lambda *words, code=0: shell(*words, code=code, cwd=tlbench.folder, env=variables)


def test_the_command_runs_a_worker_inside_its_own_python(tlbench, user):
    inside = "import os\nassert 'python' in os.path.basename(os.readlink('/proc/self/exe'))\n"
    tlbench.write("add.py", KERNEL + inside)
    assert "PASS  add.py on cpu:0" in user("tlbench", "check", "add.py", "--set", "n=9")


def test_pytest_checks_functions_and_files_under_xdist(tlbench, user):
    tlbench.write("test_add.py", TESTS)
    tlbench.write("kernels/add.py", KERNEL)
    tlbench.write("kernels/wrong.cl", WRONG_ADD.replace("\n", "\r\n").encode("utf-16"))
    tlbench.write("kernels/helper.cl", "float twice(float x) { return 2 * x; }")
    flags = "--tlbench-flags=--set n=4 --pattern signed"
    said = user(sys.executable, "-m", "pytest", "-n2", "--tlbench", flags, code=1)
    assert "2 failed, 3 passed" in said and "FAILED kernels/wrong.cl::check" in said
    assert "AssertionError: add f32 n=1: y: 1 of 1 element" in said and "_api.py" not in said
    commands = re.sub(r"\\\n(E )?", "", said)
    assert all(re.search(rf"{name} +--set +n=1", commands) for name in ("lambda.py", "wrong.cl")), (
        said
    )
    assert "3 tests collected" in user(sys.executable, "-m", "pytest", "--collect-only")


def test_cmake_adds_tests(tlbench, user):
    tlbench.write("CMakeLists.txt", PROJECT)
    tlbench.write("my kernels/right.cl", ADD)
    tlbench.write("wrong.cl", WRONG_ADD)
    user("cmake", "-B", "out")
    said = user("ctest", "--test-dir", "out", "--output-on-failure", code=8)
    assert "1 tests failed out of 2" in said and "FAIL  wrong.cl on sim" in said
