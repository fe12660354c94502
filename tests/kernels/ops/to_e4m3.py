"""A saturating cast to fp8, whose output is the codes. It is exact, so ties go to even."""

import numpy as np

OP = {"inputs": {"x": "n"}, "outputs": {"y": "u8[n]"}, "dtypes": "f32"}


def reference(x):
    size = np.minimum(np.abs(x), 448)
    exponent = np.maximum(np.frexp(np.maximum(size, 2.0**-20))[1] - 1, -6)
    return 8 * (exponent + 6) + np.rint(size / 2.0 ** (exponent - 3)) + 128 * np.signbit(x)
