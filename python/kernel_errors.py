"""What can go wrong in a Python kernel, and how that is told."""

import traceback
import types


class Mistake(Exception):
    """Something wrong with the kernel that needs no traceback."""


class Misconduct(Mistake):
    """What an answer to a problem may not do."""


class Unavailable(Exception):
    """Something that this machine lacks."""


class Halted(Unavailable):
    """The simulator has ended the call, and knows why."""


class Unmatched(Unavailable):
    """An answer's weights cannot be given the values that a case has."""


def is_not_implemented(error: BaseException) -> bool:
    """Older releases of PyTorch have no type of exception for an op that lacks a dtype."""
    return isinstance(error, NotImplementedError) or (
        type(error) is RuntimeError and "\" not implemented for '" in str(error)
    )


def is_own(frame: types.FrameType) -> bool:
    """Of these modules, or of the package that hands over a function."""
    is_embedded = frame.f_code.co_filename.startswith("<tlbench ")
    return is_embedded or frame.f_globals.get("__package__") == "tlbench"


def explain(error: BaseException, path: str) -> tuple[str, str]:
    """One line, and the traceback without tlbench's own frames."""
    if isinstance(error, (Mistake, Unavailable)):
        return f"{path}: {error}" if isinstance(error, Mistake) else str(error), ""
    trace = error.__traceback__
    while trace and is_own(trace.tb_frame):
        trace = trace.tb_next
    lines = [frame.lineno for frame in traceback.extract_tb(trace) if frame.filename == path]
    place = f"{path}:{lines[-1]}" if lines else path
    summary = f"{place}: {type(error).__name__}: {' '.join(str(error).split())}"
    return summary, "".join(traceback.format_exception(type(error), error, trace))
