"""Collects kernel files as tests. pytest finds this plugin wherever tlbench is installed."""

import codecs
import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ._program import run_program

# How a header starts, in a comment of C or of Python; and the first key of one in a .yaml file.
HEADER = re.compile(r"""(?m)^[ \t/*!#"']*tlbench:?[ \t]*$""")
YAML_HEADER = re.compile(r"(?m)^(?:op|kernels):")
SUITE = re.compile(r"(?m)^cases:")
SOURCES = {".cu", ".hip", ".cl", ".comp", ".tl", ".c", ".cpp", ".py", ".wgsl", ".metal"}
YAML = {".yaml", ".yml"}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tlbench")
    group.addoption(
        "--tlbench", action="store_true", help="check every kernel file that has a tlbench header"
    )
    flags = "flags of `tlbench check` for kernel files, such as --quick"
    group.addoption("--tlbench-flags", default="", metavar="FLAGS", help=flags)
    parser.addini("tlbench_flags", flags, type="args")
    parser.addini("tlbench_files", "patterns of the kernel files to check", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "tlbench: a kernel file that tlbench checks")


def has_header(path: Path) -> bool:
    if path.suffix.lower() not in SOURCES | YAML:
        return False
    contents = path.read_bytes()
    is_wide = contents.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = "\n".join(contents.decode("utf-16" if is_wide else "utf-8-sig", "replace").splitlines())
    if path.suffix.lower() in YAML:
        return bool(YAML_HEADER.search(text)) and not SUITE.search(text)
    return bool(HEADER.search(text))


def is_kernel(path: Path, parent: pytest.Collector) -> bool:
    """A file that is named as one is a kernel even without a header, and fails for that."""
    config, is_named = parent.config, parent.session.isinitpath(path)
    if any(path.match(pattern) for pattern in config.getini("tlbench_files")):
        return True
    if path.suffix.lower() == ".py":  # a test may hold a header in a string
        is_test = any(path.match(pattern) for pattern in config.getini("python_files"))
        is_wanted = (is_named or config.getoption("tlbench")) and path.name != "conftest.py"
        return is_wanted and not is_test and has_header(path)
    if is_named and path.suffix.lower() in SOURCES - {".c", ".cpp"}:
        return True
    return bool(is_named or config.getoption("tlbench")) and has_header(path)


@pytest.hookimpl(hookwrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Iterator[None]:
    """In place of pytest's own collector, which would import a kernel in Python."""
    outcome: Any = yield
    if is_kernel(file_path, parent):
        outcome.force_result([KernelFile.from_parent(parent, path=file_path)])


class KernelFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = KernelCheck.from_parent(self, name="check")
        item.add_marker("tlbench")
        yield item


class KernelCheck(pytest.Item):
    def runtest(self) -> None:
        flags = [*self.config.getini("tlbench_flags")]
        flags += shlex.split(self.config.getoption("tlbench_flags"))
        modules = ["numpy", "torch"] if self.path.suffix.lower() == ".py" else []
        with tempfile.TemporaryDirectory(prefix="tlbench-") as folder:
            has_database = any(flag.partition("=")[0] == "--db" for flag in flags)
            database = [] if has_database else ["--db", f"{folder}/tlbench.db"]
            ended = run_program(["check", str(self.path), *flags, *database], modules)
        if ended.code:
            pytest.fail(f"{ended.output}{ended.errors}".strip(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"tlbench check {self.path.name}"
