"""The exceptions for bad input. A kernel that computes wrong values raises none."""

from typing import Any


class Error(Exception):
    """tlbench could not give a verdict."""


class UsageError(Error, ValueError):
    """A keyword, a shape, a dtype or a file is bad, and nothing ran."""


class CannotSend(Error, TypeError):
    """A function, or something that it refers to, cannot be sent to a worker."""


class ReferenceFailed(Error, RuntimeError):
    """The reference raised an exception, crashed, or gave something that is no answer."""


class WrongOutput(Error, ValueError, AssertionError):
    """A function returned tensors of the wrong shape, dtype or number."""

    verdict: Any  # the Verdict, with all the results


for _kind in (Error, UsageError, CannotSend, ReferenceFailed, WrongOutput):
    _kind.__module__ = "tlbench"
