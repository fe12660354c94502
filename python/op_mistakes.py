"""What can be wrong with an op's file, and how that is told."""

from __future__ import annotations

import difflib
import sys
import traceback
from collections.abc import Iterable
from typing import Any


class Mistake(Exception):
    """Something wrong with the file that needs no traceback."""


def check_names(what: str, names: Iterable[Any], valid: Iterable[str]) -> None:
    known = list(valid)
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(str(name), known, 1)
            hint = f"did you mean '{near[0]}'?" if near else "there are " + ", ".join(known)
            raise Mistake(f"{what} '{name}' is unknown; {hint}")


def as_map(what: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Mistake(f"{what} must be a dict, not {type(value).__name__}")
    return value


def explain(error: BaseException, path: str, quiet: bool = False) -> str:
    """Gives one line. Unless `quiet`, prints the whole traceback but for tlbench's own frames."""
    if isinstance(error, Mistake):
        return str(error)
    trace = error.__traceback__
    while trace and (
        trace.tb_frame.f_code.co_filename.startswith("<tlbench")
        or trace.tb_frame.f_globals.get("__package__") == "tlbench"
    ):
        trace = trace.tb_next
    if not quiet:
        traceback.print_exception(type(error), error, trace)
    lines = [frame.lineno for frame in traceback.extract_tb(trace) if frame.filename == path]
    place = f" at line {lines[-1]}" if lines else ""
    summary = f"raised {type(error).__name__}{place}: {' '.join(str(error).split())}"
    if isinstance(error, ModuleNotFoundError):
        return f"{summary}; the interpreter is {sys.executable}, and TLBENCH_PYTHON names another"
    return summary
