"""Says whether a kernel is right, and how fast it is.

    verdict = tlbench.check(my_softmax, op="softmax")
    tlbench.assert_correct(my_norm, reference=torch_norm, example=(x, w), backward=True)
    print(tlbench.run(mine, theirs, op="matmul", set={"m": 4096, "n": 4096, "k": 4096}))

The program `tlbench` does the work. Keywords are its flags, and docs/python.md has the rest.
"""

from ._api import assert_correct, check, run
from ._errors import CannotSend, Error, ReferenceFailed, UsageError, WrongOutput
from ._verdict import Verdict

__all__ = [
    "CannotSend",
    "Error",
    "ReferenceFailed",
    "UsageError",
    "Verdict",
    "WrongOutput",
    "assert_correct",
    "check",
    "run",
]
