"""Running products in f32, as a kernel may compute them.

On the host PyTorch multiplies from the left, in float64. A parallel scan multiplies stretches of a
row in f32, and one of those may leave the type's range though the result does not.
"""

from __future__ import annotations

import math
from typing import Any

from problem_modes import calls_through

LARGEST, LEAST_NORMAL = math.log(3.4e38), math.log(1.2e-38)
LEAST_HARMED = 1e-30  # a smaller result can lose little more than the type's floor


def is_at_risk(factors: Any, dim: Any, exact: Any) -> Any:
    sizes = factors.detach().double().abs().log().nan_to_num(0, 0, 0).cumsum(dim)
    rise = (sizes - sizes.cummin(dim).values.clamp(max=0)).cummax(dim).values
    fall = (sizes - sizes.cummax(dim).values.clamp(min=0)).cummin(dim).values
    return (rise > LARGEST) | (fall < LEAST_NORMAL) & (exact.abs() > LEAST_HARMED)


def in_any_order(torch: Any) -> Any:
    """A mode in which cumprod gives NaN wherever some order of multiplying breaks down."""

    def call(name: str, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        result = function(*args, **named)
        if name != "cumprod" or result.dtype != torch.float32 or not result.numel():
            return result
        factors = args[0] if args else named["input"]
        dim = args[1] if len(args) > 1 else named.get("dim", named.get("axis"))
        return result.masked_fill(is_at_risk(factors, dim, result), math.nan)

    return calls_through(torch, call)
