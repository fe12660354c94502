"""Names the example's sizes, and finds out how far the reference lets each vary."""

import bisect
import itertools
import random
from dataclasses import dataclass

from ._errors import UsageError
from ._example import Input, free_name
from ._fitting import Sizes, evaluate, names_in, plus, times
from ._probing import Prober, Sample

SMALL, LARGE, LARGEST_SOLVED = 7, 4099, 1 << 16
USUAL_VALUES = (48, 64, 32, 96, 80, 16, 112, 24)  # where there is no example


@dataclass
class Size:
    value: int  # in the example
    varies: bool = False
    step: int = 1
    least: int = 1
    most: int | None = None

    def requirements(self, name: str) -> list[str]:
        rules = [f"{name} % {self.step} == 0"] * (self.step > 1)
        rules += [f"{name} >= {self.least}"] * (self.least > self.step)
        return rules + [f"{name} <= {self.most}"] * (self.most is not None) if self.varies else []


def solve_named(inputs: list[Input], values: Sizes) -> None:
    """Adds the values that the example gives the names in its shapes."""
    named = [(i, *pair) for i in inputs if i.dims for pair in zip(i.dims, i.shape, strict=True)]
    for found, dim, length in sorted(named, key=lambda n: (not n[1].isidentifier(), len(n[1]))):
        unknown = [name for name in names_in(dim) if name not in values]
        if len(unknown) > 1:
            raise UsageError(f"the example does not tell {' from '.join(unknown)} in '{dim}'")
        for name in unknown:
            tried = itertools.chain([length], range(1, LARGEST_SOLVED))
            values[name] = next(
                (n for n in tried if evaluate(dim, values | {name: n}) == length), 1
            )
        if evaluate(dim, values) != length:
            raise UsageError(
                f"the shape of {found.name} has '{dim}', which is {evaluate(dim, values)}, where "
                f"the example's has {length}"
            )


def name_sizes(inputs: list[Input], has_example: bool, chosen: Sizes) -> Sizes:
    """Gives every input its `dims`. Dimensions of equal length get the same name, but 1 stays 1."""
    values: Sizes = {}
    if not has_example:
        names = names_in(" , ".join(dim for found in inputs for dim in found.dims))
        usual = itertools.cycle(USUAL_VALUES)
        return {name: chosen.get(name) or next(usual) for name in names}
    solve_named(inputs, values)
    for found in (found for found in inputs if not found.dims):
        for axis, length in zip(found.order, found.shape, strict=True):
            name = next((name for name in values if values[name] == length), None)
            if length > 1 and not name:
                name = free_name(f"{found.name}{axis}", [*values, *(i.name for i in inputs)])
                values[name] = length
            found.dims.append(name if name and length > 1 else "1")
    return values


class Explorer:
    """`base` is a small point at which the reference works."""

    def __init__(self, prober: Prober, values: Sizes, fixed: set[str]) -> None:
        self.prober, self.base = prober, dict(values)
        self.sizes = {name: Size(value) for name, value in values.items()}
        self.stuck = [
            name for name in sorted(values, key=lambda n: -values[n]) if name not in fixed
        ]

    @property
    def varying(self) -> list[str]:
        return [name for name, size in self.sizes.items() if size.varies]

    def at(self, **changes: int) -> Sample | None:
        return self.prober.attempt(self.base | changes)

    def free(self, name: str, steps: list[int]) -> bool:
        size = self.sizes[name]
        for step in steps:
            for start in (SMALL * step, size.value + step, size.value - 3 * step):
                tried = (start, start + step, start + 2 * step)
                if start > 0 and all(self.at(**{name: value}) for value in tried):
                    size.varies, size.step = True, step
                    self.bound(name, min(start, size.value))
                    return True
        return False

    def bound(self, name: str, works: int) -> None:
        size = self.sizes[name]
        below = range(size.step, works + 1, size.step)
        first = bisect.bisect_left(below, True, key=lambda value: bool(self.at(**{name: value})))
        size.least = below[min(first, len(below) - 1)]
        self.base[name] = max(works, size.least) if works < size.value else size.value
        self.stuck.remove(name)

    def divisors(self, name: str) -> list[int]:
        value = self.sizes[name].value
        return [step for step in range(2, min(value, 256) + 1) if value % step == 0]

    def tie(self, name: str, others: list[str]) -> bool:
        """Tries the others as multiples of this size, or as one more than it."""
        inputs, value = self.prober.inputs, self.sizes[name].value
        before = [list(found.dims) for found in inputs]
        for other in others:
            factor, rest = divmod(self.sizes[other].value, value)
            tied = plus(times(factor, name), rest)
            for found in inputs:
                found.dims = [tied if dim == other else dim for dim in found.dims]
        used = " ".join(
            [*(d for i in inputs for d in i.dims), *sum(self.prober.ranges.values(), ())]
        )
        is_gone = not set(others) & set(names_in(used))
        if is_gone and self.free(name, [1, *self.divisors(name)]):
            for other in others:
                self.stuck.remove(other)
                del self.sizes[other], self.base[other]
            return True
        for found, dims in zip(inputs, before, strict=True):
            found.dims = dims
        return False

    def explore(self, may_tie: set[str]) -> None:
        for name in list(self.stuck):
            self.free(name, [1])
        for name in list(self.stuck):
            self.free(name, self.divisors(name))
        for name in self.stuck[::-1]:
            value = self.sizes[name].value if name in self.stuck else 0
            others = [n for n in self.stuck if n in may_tie and 0 < value < self.sizes[n].value]
            others = [
                n
                for n in others
                if self.sizes[n].value % value == 0 or self.sizes[n].value == value + 1
            ]
            groups = [others] * (len(others) > 1) + [[other] for other in others]
            any(self.tie(name, group) for group in groups)
        for name in self.varying:
            self.cap(name)

    def cap(self, name: str) -> None:
        """Where the work explodes, or else at the example's value if the reference fails beyond."""
        size = self.sizes[name]
        half = max(LARGE // 8 // size.step, 1) * size.step
        near = self.at(**{name: max(half, size.least)})
        far = near and self.at(**{name: 2 * max(half, size.least)})
        past = (max(size.value, LARGE) // size.step + 1) * size.step
        if near and far and far.work.is_far_above(near.work):
            size.most = max(size.value, 2 * half + size.step)
        elif not far or not self.at(**{name: past}):
            size.most = size.value

    def fix(self, name: str) -> None:
        """The others are explored again, since what they need at least may change with it."""
        others = [other for other in self.varying if other != name]
        for each in self.varying:
            self.sizes[each].varies = False
            self.base[each] = self.sizes[each].value
        self.stuck += others
        for other in others:
            self.free(other, [self.sizes[other].step])

    def points(self) -> list[Sizes]:
        """Each size alone, a few times, and then all of them together."""
        chance = random.Random(1)

        def drawn(name: str, reach: int) -> int:
            size = self.sizes[name]
            value = size.least + size.step * chance.randrange(reach)
            return min(value, size.most or value)

        alone = [{name: drawn(name, reach)} for name in self.varying for reach in (1, 5, 40, 150)]
        reach = 12 if len(self.varying) > 3 else 70
        mixed = [{name: drawn(name, reach) for name in self.varying} for _ in range(10)]
        least = {name: self.sizes[name].least for name in self.varying}
        return [{}, *alone, least, *mixed]

    def survey(self) -> list[tuple[Sizes, Sample]]:
        """Fixes sizes, the smallest first, until the reference takes every mixture of the rest."""
        while True:
            found = [(self.base | point, self.at(**point)) for point in self.points()]
            failed = [sizes for sizes, sample in found if not sample]
            if not failed or not self.varying:
                return [(sizes, sample) for sizes, sample in found if sample]
            guilty = [n for n in self.varying if self.prober.attempt(failed[0] | {n: self.base[n]})]
            self.fix(min(guilty or self.varying, key=lambda name: self.sizes[name].value))
