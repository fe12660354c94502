"""A residual add and an RMS norm in one op, with both results as outputs."""

from typing import Any

import numpy as np

OP = {
    "inputs": {"x": "rows, cols", "residual": "rows, cols", "w": "cols"},
    "outputs": {"total": "rows, cols", "y": "rows, cols"},
    "weights": "w",
    "options": {"eps": [1e-5, 1e-2]},
    "flops": "5 * rows * cols",
    "terms": "cols",
}


def reference(x: Any, residual: Any, w: Any, eps: float) -> Any:
    total = x + residual
    return total, total * w / np.sqrt(np.mean(total**2, axis=-1, keepdims=True) + eps)
