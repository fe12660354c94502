"""A router. Equal scores may come in any order, but the weights are the same whichever does."""

import numpy as np

OP = {
    "inputs": {"x": "rows, experts"},
    "outputs": {"ids": "i32[rows, 2]", "weights": "rows, 2"},
    "sizes": {"rows": 64, "experts": 64},
    "require": "experts >= 2",
    "dtypes": "f32",
}


def best(x):
    return -np.sort(-x)[:, :2]


def reference(x):
    powers = np.exp(best(x) - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def verify(x, ids):
    chosen = np.take_along_axis(x, ids, -1)
    return {"ids": (ids >= 0) & (chosen == best(x)) & (ids != ids[:, ::-1])}
