"""An exact step: there is one right answer at the threshold itself."""

import numpy as np

OP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}


def reference(x):
    return np.where(x > 0.5, x, 0.0)
