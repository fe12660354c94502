"""Finds out, by trying small ones, which sizes a model takes and how its shapes follow them."""

from __future__ import annotations

import functools
import math
import random
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

Sizes = dict[str, int]
STARTS, STEPS = (4, 8, 16, 32, 64), (1, 2, 4, 8, 16, 32, 64)
FAR, NEAR = 64, 3  # how many steps a size is raised to see whether a dimension moves
MOST_WORK = 3e7  # in the smallest trial, beyond which the batch is not raised far


class Trial(NamedTuple):
    shapes: list[list[int]]  # of the inputs and outputs
    products: list[list[int]]  # the factors of each


class Fit(NamedTuple):
    require: list[str]
    shapes: list[list[str]]
    flops: str


class Fixed(Exception):
    """The model takes only one value of the size that this names."""


def flat(lists: list[list[int]]) -> list[int]:
    return [n for inner in lists for n in inner]


def grouped(items: list[str], like: list[list[int]]) -> list[list[str]]:
    rest = iter(items)
    return [[next(rest) for _ in inner] for inner in like]


def affine(scale: int, term: str, offset: int) -> str:
    scaled = term if scale == 1 else f"{scale} * {term}"
    return f"({scaled} {'+' if offset > 0 else '-'} {abs(offset)})" if offset else scaled


class Explorer:
    """`attempt` gives None for sizes that the model rejects. Those that it lacks have their own
    values. The first of `own` is the batch, if anything is."""

    def __init__(self, own: Sizes, attempt: Callable[[Sizes], Trial | None]) -> None:
        self.own = own
        self.attempt = functools.cache(lambda items: attempt(dict(items)))
        self.follows: dict[str, str] = {}  # sizes that must equal another
        self.start: Sizes = {}
        self.least: Sizes = {}
        self.step: Sizes = {}

    def trial(self, sizes: Sizes) -> Trial | None:
        tied = {name: sizes[leader] for name, leader in self.follows.items() if leader in sizes}
        return self.attempt(tuple(sorted({**sizes, **tied}.items())))

    def takes(self, sizes: Sizes) -> bool:
        """A size of 1 may change a rank, through squeeze()."""
        found, usual = self.trial(sizes), self.trial(self.start)
        return bool(found and usual and [*map(len, found.shapes)] == [*map(len, usual.shapes)])

    def find_start(self) -> Sizes:
        """Small values for as many sizes as the model lets change."""
        names = list(self.own)
        for value in STARTS:
            sizes = {n: min(self.own[n], value if i else STARTS[0]) for i, n in enumerate(names)}
            if self.trial(sizes):
                return sizes
        sizes = {}
        for name in names:
            tried = ({**sizes, name: min(self.own[name], value)} for value in STARTS)
            sizes = next(filter(self.trial, tried), sizes)
        return sizes

    def tie_equal_sizes(self) -> None:
        for name in reversed(list(self.start)):
            more = self.start[name] + 1
            for other in [] if self.takes({**self.start, name: more}) else list(self.start):
                is_equal = other != name and self.own[other] == self.own[name]
                if is_equal and self.takes({**self.start, name: more, other: more}):
                    self.follows[name] = other
                    del self.start[name]
                    break

    def find_step(self, name: str) -> int:
        for step in STEPS:
            if all(self.takes({**self.least, name: self.least[name] + i * step}) for i in (1, 2)):
                return step
        return 0

    def lower(self, name: str) -> None:
        step = self.step[name]
        values = range((self.least[name] - 1) % step + 1, self.least[name] + 1, step)
        low, high = 0, len(values) - 1
        while low < high:
            middle = (low + high) // 2 if low else 0
            taken = self.takes({**self.least, name: values[middle]})
            low, high = (low, middle) if taken else (middle + 1, high)
        self.least[name] = values[low]

    def measure(self, part: int, index: int, raised: Sizes) -> int:
        """A number of the shapes or the products, where sizes are so many steps over the least."""
        found = self.trial({n: v + raised.get(n, 0) * self.step[n] for n, v in self.least.items()})
        usual = self.trial(self.least)
        if not found or not usual or [*map(len, found[part])] != [*map(len, usual[part])]:
            raise LookupError(raised)
        return flat(found[part])[index]

    def staircase(self, name: str, at: Callable[[int], int], far: int) -> str:
        """Convolutions, pools and their inverses all give a * ((size + b) / c) + d."""
        if at(0) == at(1) == at(far):
            return ""
        jumps = (k for k in range(1, 3 * far) if at(k) != at(k - 1))
        first, second = next(jumps, 0), next(jumps, 0)
        if not second:
            raise LookupError(name)
        rise, period = at(first) - at(0), (second - first) * self.step[name]
        shift = period - first * self.step[name] - self.least[name]
        if period == 1:
            return affine(rise, name, at(0) + rise * shift)
        stairs = f"({affine(1, name, shift % period)} / {period})"
        return affine(rise, stairs, at(0) + rise * (shift // period))

    def formula(self, part: int, index: int, far: Sizes) -> str:
        """A dimension that several sizes move is taken for a product, as flatten() makes it."""

        def along(name: str) -> str:
            return self.staircase(name, lambda k: self.measure(part, index, {name: k}), far[name])

        usual = self.measure(part, index, {})
        factors = [factor for factor in map(along, self.least) if factor] or [str(usual)]
        excess = usual ** (len(factors) - 1)
        found = " * ".join(factors) if excess == 1 else f"({' * '.join(factors)} / {excess})"
        for seed in range(3):
            draw = random.Random(seed)
            raised = {name: draw.randrange(min(far[name], 8)) for name in self.least}
            sizes = {name: self.least[name] + k * self.step[name] for name, k in raised.items()}
            if eval(found.replace("/", "//"), {}, sizes) != self.measure(part, index, raised):
                raise LookupError(raised)
        return found

    def formulas(self, part: int) -> list[list[str]]:
        usual = self.trial(self.least)
        if not usual:
            raise LookupError(self.least)
        work = sum(map(math.prod, usual.products)) + 32 * sum(map(math.prod, usual.shapes))
        far = {name: FAR if i or work < MOST_WORK else NEAR for i, name in enumerate(self.least)}
        count = len(flat(usual[part]))
        return grouped([self.formula(part, i, far) for i in range(count)], usual[part])

    def flops(self) -> str:
        try:
            terms = Counter(map(monomial, self.formulas(1)))
        except LookupError:  # a loop, whose length follows a size
            return "0"
        totals: Counter[str] = Counter()
        for (constant, rest), count in terms.items():
            totals[rest] += 2 * constant * count
        return " + ".join(f"{float(total)}{rest}" for rest, total in totals.items()) or "0"

    def fit(self) -> Fit:
        self.least = dict(self.start)
        for name in self.start:
            self.step[name] = self.find_step(name)
            if not self.step[name]:
                raise Fixed(name)
            self.lower(name)
        require = [f"{name} >= {least}" for name, least in self.least.items() if least > 1]
        steps = [(name, self.step[name]) for name in self.least if self.step[name] > 1]
        require += [f"{name} % {step} == {self.least[name] % step}" for name, step in steps]
        return Fit(require, self.formulas(0), self.flops())

    def explore(self) -> Fit | None:
        """Leaves the sizes that may vary in `start`. None if the model runs at no size."""
        self.start = self.find_start()
        self.tie_equal_sizes()
        while True:
            try:
                return self.fit()
            except Fixed as size:
                del self.start[str(size)]
            except LookupError:
                if not self.start:
                    return None
                self.start.popitem()


def monomial(factors: list[str]) -> tuple[int, str]:
    constant = math.prod(int(factor) for factor in factors if factor.isdigit())
    return constant, "".join(sorted(f" * {factor}" for factor in factors if not factor.isdigit()))
