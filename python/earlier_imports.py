"""Gives a kernel's version from git the modules of that revision. See base/tree_copy.h.

Whichever way a module is found in the work tree (PYTHONPATH, sys.path, an editable install), its
counterpart in the copy is loaded.
"""

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from typing import Any

WORK_TREE = os.environ["TLBENCH_EARLIER_TREE"] + os.sep
COPY = os.environ["TLBENCH_EARLIER_COPY"] + os.sep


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


sys.meta_path.insert(0, EarlierFinder())
