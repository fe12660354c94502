"""The Python package, beside the binary that is under test, as a wheel would lay them out."""

import importlib
import shutil
import sys
from pathlib import Path

import cloudpickle
import pytest
from conftest import BINARY, ROOT


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder for PYTHONPATH, which serves any interpreter that has NumPy."""
    folder = tmp_path_factory.getbasetemp() / "site-packages"
    if not folder.exists():
        ignored = shutil.ignore_patterns("bin", "__pycache__")
        shutil.copytree(ROOT / "python/tlbench", folder / "tlbench", ignore=ignored)
        (folder / "tlbench/bin").symlink_to(BINARY.parent)
        (folder / "cloudpickle").symlink_to(Path(cloudpickle.__file__).parent)
    return folder


@pytest.fixture
def api(site, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(site)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("TLBENCH_PYTHON", sys.executable)
    return importlib.import_module("tlbench")
