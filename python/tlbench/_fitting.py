"""Finds the expression that gives a measured number, such as an output's width, from the sizes."""

import itertools
import math
import re
from collections.abc import Iterator
from fractions import Fraction

from ._errors import UsageError

Sizes = dict[str, int]
FUNCTIONS = {"min": min, "max": max, "cdiv": lambda a, b: -(-a // b)}
LARGEST_STRIDE, MOST_FACTORS = 64, 6


def names_in(expression: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", expression)))


def evaluate(expression: str, sizes: Sizes) -> int:
    """A shape's arithmetic is Python's too, but for its division."""
    try:
        return int(eval(expression.replace("/", "//"), {"__builtins__": FUNCTIONS}, sizes))
    except Exception as error:
        raise UsageError(f"the dimension '{expression}' has no value: {error}") from None


def plus(expression: str, constant: int) -> str:
    return f"{expression} {'+-'[constant < 0]} {abs(constant)}" if constant else expression


def times(factor: int, expression: str) -> str:
    return expression if factor == 1 else f"{factor} * {expression}"


def candidates(names: list[str], sizes: Sizes, value: int) -> Iterator[str]:
    """Expressions in all of `names` that give `value` at `sizes`, the simplest first."""
    if not names:
        yield str(value)
    if not 0 < len(names) <= MOST_FACTORS:
        return
    for powers in itertools.product((1, 2, 3), repeat=len(names)):
        factors = [name for name, n in zip(names, powers, strict=True) for _ in range(n)]
        ratio = Fraction(value, math.prod(sizes[name] for name in factors))
        product = times(ratio.numerator, " * ".join(factors))
        yield product if ratio.denominator == 1 else f"{product} / {ratio.denominator}"
    for factors_of_sum in itertools.product((1, -1, 2, 3, 4), repeat=len(names)):
        terms = " + ".join(map(times, factors_of_sum, names)).replace("+ -1 * ", "- ")
        yield plus(terms, value - evaluate(terms, sizes))
    for stride in range(2, LARGEST_STRIDE + 1) if len(names) == 1 else ():
        start = value * stride - sizes[names[0]]
        yield from (f"({plus(names[0], start + shift)}) / {stride}" for shift in range(stride))
    if len(names) == 2:
        yield from (f"{function}({', '.join(names)})" for function in ("min", "max"))


def fit(names: list[str], samples: list[tuple[Sizes, int]]) -> str | None:
    """`names` are the sizes that the number depends on."""
    for expression in candidates(names, *samples[0]):
        if all(evaluate(expression, sizes) == value for sizes, value in samples):
            return re.sub(r"^\((\w+)\)", r"\1", expression)
    return None
