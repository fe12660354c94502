"""A random op, which has no reference."""

import numpy as np

OP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}, "dtypes": "f32", "options": {"p": [0.25, 0.5]}}


def verify(x, y, p):
    live = max(np.count_nonzero(x), 1)
    dropped = np.count_nonzero((y == 0) & (x != 0))
    is_fair = abs(dropped - p * live) < 6 * np.sqrt(live * p * (1 - p))
    return {"y": ((y == 0) | np.isclose(y, x / (1 - p), rtol=1e-5, atol=0)) & is_fair}
