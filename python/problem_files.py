"""Reading a problem's files. The judge and the answer's worker both do so."""

from __future__ import annotations

import json
import linecache
import os
import sys
import types
from typing import Any


def read_text(path: str) -> str:
    with open(path, "rb") as file:
        raw = file.read()
    text = raw.decode(json.detect_encoding(raw), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def run_code(text: str, path: str) -> types.ModuleType:
    """As a module of its own, whose source Triton and tracebacks find under `path`."""
    module = types.ModuleType(f"tlbench_problem_{len(sys.modules)}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    linecache.cache[path] = len(text), None, text.splitlines(True), path
    exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    return module


def run_reference(definition: dict[str, Any], path: str) -> types.ModuleType:
    return run_code(definition["reference"], f"{path}#reference")
