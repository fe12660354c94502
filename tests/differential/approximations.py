"""The errors that the PTX manual states for approximate instructions."""

import ml_dtypes
import numpy as np
from jobs import Job
from operands import REALS, element_of, numbers

# By the instruction and its type: an error that is relative, and one that is absolute.
STATED = {
    ("div", "f32"): (2**-22, 0),
    ("rcp", "f32"): (2**-23, 0),
    ("sqrt", "f32"): (2**-23, 0),
    ("rsqrt", "f32"): (2**-22.9, 0),
    ("lg2", "f32"): (2**-22, 2**-22),
    ("sin", "f32"): (0, 2**-20.5),
    ("cos", "f32"): (0, 2**-20.5),
    ("ex2", "f32"): (2**-22, 0),
    ("ex2", "f16"): (2**-9.9, 0),
    ("ex2", "bf16"): (2**-7, 0),
    ("tanh", "f32"): (2**-11, 0),
    ("tanh", "f16"): (0, 2**-10.987),
    ("tanh", "bf16"): (0, 2**-8),
    # For these it states none. They get their last digit, which with .ftz is the upper word's.
    ("rcp", "f64"): (2**-52, 0),
    ("rsqrt", "f64"): (2**-52, 0),
}


def with_stated_error(job: Job) -> Job:
    """The error is from the true value, so the simulator's own rounding comes on top."""
    words, kind = job.name.split("."), element_of(job.result_type)
    if not {"approx", "full"} & set(words) or (words[0], kind) not in STATED:
        return job
    relative, absolute = STATED[words[0], kind]
    info = ml_dtypes.finfo(REALS[kind])
    if kind == "f64" and "ftz" in words:
        relative = 2**-20
    if words[0] in ("sin", "cos"):
        size = abs(numbers(job.operands[0], kind))
        absolute = np.where(size <= 2 * np.pi, absolute, 2**-14.7)
        job.unspecified = np.isfinite(size) & (size > 100 * np.pi)
    relative += float(info.eps) / 2
    least = 0 if "ftz" in words else float(info.tiny)  # subnormal numbers are as far apart as there
    job.error = lambda card: np.maximum(
        relative * np.maximum(abs(card), least), absolute + float(info.eps) / 2 * abs(card)
    )
    return job
