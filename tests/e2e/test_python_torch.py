"""The Python module on PyTorch's functions. The scripts of tests/python run in its interpreter."""

import os
import subprocess

import pytest
from conftest import ROOT, TORCH
from python_package import site  # noqa: F401

LACKS_IT = 77  # a script's exit code where PyTorch is too old for it, or Triton is absent


@pytest.mark.parametrize("script", sorted(os.listdir(ROOT / "tests/python")))
def test_script(tlbench, site, script):  # noqa: F811
    folders = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [TORCH["TLBENCH_PYTHON"], "-B", ROOT / "tests/python" / script],
        cwd=tlbench.folder,
        env=tlbench.env
        | {"PYTHONPATH": folders, "TMPDIR": str(tlbench.folder), "TLBENCH_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    if done.returncode == LACKS_IT:
        pytest.skip(done.stdout.strip())
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
