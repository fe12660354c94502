"""Integers that are rounded from a quotient, which is inexact, so a tie may go either way."""

import numpy as np

OP = {
    "inputs": {"x": "rows, cols"},
    "outputs": {"q": "i8[rows, cols]", "s": "f32[rows]"},
    "sizes": {"rows": 8, "cols": 256},
    "dtypes": "f16",
}


def reference(x):
    s = np.abs(x).max(-1) / 127
    return np.rint(x / s[:, None]), s
