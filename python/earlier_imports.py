"""Gives a kernel's version from git the modules of that revision. See base/tree_copy.h.

Whichever way a module is found in the work tree (PYTHONPATH, sys.path, an editable install), its
counterpart in the copy is loaded. What is read from either is logged for the harness.
"""

import builtins
import importlib.machinery
import importlib.util
import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

WORK_TREE = os.environ["TLBENCH_EARLIER_TREE"] + os.sep
COPY = os.environ["TLBENCH_EARLIER_COPY"] + os.sep
LOG = os.open(os.environ["TLBENCH_EARLIER_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
LOGGED: set[str] = set()


def counterpart(path: str) -> "str | None":
    """Where the copy has, or would have, a path of the work tree."""
    real = os.path.realpath(path) + os.sep
    if real.startswith(COPY) or not real.startswith(WORK_TREE):
        return None
    return os.path.normpath(COPY + real[len(WORK_TREE) :])


class EarlierFinder:
    def find_spec(self, name: str, path: "Sequence[str] | None", target: Any = None) -> Any:
        others = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        if spec and not (spec.has_location and spec.origin and counterpart(spec.origin)):
            return spec
        copy = counterpart(spec.origin) if spec and spec.origin else None
        if spec and copy and os.path.exists(copy):
            # A package keeps its own folders too, for the extension modules that are built there.
            folders = spec.submodule_search_locations
            both = folders and [*filter(None, map(counterpart, folders)), *folders]
            return importlib.util.spec_from_file_location(
                name, copy, submodule_search_locations=both
            )
        # The module has been moved or removed since.
        copies = [*filter(None, (counterpart(p) for p in path or sys.path if isinstance(p, str)))]
        earlier = importlib.machinery.PathFinder.find_spec(name, copies)
        return earlier if earlier and earlier.origin else spec


def log_read(file: Any) -> None:
    path = os.fsdecode(file) if isinstance(file, (str, bytes, os.PathLike)) else None
    if path and path not in LOGGED:
        LOGGED.add(path)
        real = os.path.realpath(path)
        if real.startswith((WORK_TREE, COPY)):
            os.write(LOG, os.fsencode(real) + b"\n")


def watched_open(usual: Callable[..., Any]) -> Callable[..., Any]:
    """An audit hook would see more, but it would slow every launch of one version alone."""

    def open_and_log(file: Any, mode: str = "r", *args: Any, **keywords: Any) -> Any:
        if "r" in mode:
            log_read(file)
        return usual(file, mode, *args, **keywords)

    return open_and_log


def get_data_and_log(loader: Any, path: str) -> bytes:
    log_read(path)
    return USUAL_GET_DATA(loader, path)


USUAL_GET_DATA = importlib.machinery.SourceFileLoader.get_data
setattr(importlib.machinery.SourceFileLoader, "get_data", get_data_and_log)  # noqa: B010
builtins.open = io.open = watched_open(io.open)
sys.meta_path.insert(0, EarlierFinder())
