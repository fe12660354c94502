"""Weights that start with one value throughout, as a norm's ones and zeros do. Code that ignores
such a weight is right until it is trained, so the weight gets other values.

The program has this file too, as python/constant_weights.py, so it imports nothing of the package.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

STEPS = 64  # to the unit, so that a 16-bit float holds each new value of a norm


class Constant(NamedTuple):
    """A tensor with one value throughout. One that no module holds has no name."""

    value: float
    shape: tuple[int, ...]
    name: str = ""
    is_parameter: bool = False
    is_in_norm: bool = False

    @property
    def is_statistic(self) -> bool:
        leaf = self.name.rpartition(".")[2]
        return not self.is_parameter and bool(re.search("mean|var(?!iab)|running|moving", leaf))

    def fits(self, other: Constant) -> bool:
        """Whether both can stand for the same weight, with its elements in the same order."""
        mine, theirs = ([n for n in shape if n != 1] for shape in (self.shape, other.shape))
        is_flattened = 1 in (len(mine), len(theirs)) and math.prod(mine) == math.prod(theirs)
        return self.value == other.value and (mine == theirs or is_flattened)

    def held_as(self, torch: Any, name: str, module: Any, tensor: Any) -> Constant:
        return self._replace(
            name=name,
            is_parameter=isinstance(tensor, torch.nn.Parameter),
            is_in_norm="norm" in type(module).__name__.lower(),
        )


def is_float_tensor(torch: Any, value: Any) -> bool:
    if type(value) not in (torch.Tensor, torch.nn.Parameter) or value.layout != torch.strided:
        return False
    return value.is_floating_point() and value.numel() > 0 and not value.is_meta


def constant_of(tensor: Any) -> Constant | None:
    first, last = (tensor[(end,) * tensor.ndim].item() for end in (0, -1))
    is_uniform = first == last and math.isfinite(first) and bool((tensor == first).all())
    return Constant(first, tuple(tensor.shape)) if is_uniform else None


def tensors_of(torch: Any, model: Any) -> Iterator[tuple[str, Any, Any]]:
    """The name, the module and the tensor of each float parameter, buffer and plain attribute."""
    for path, module in model.named_modules():
        for name, value in [*module._parameters.items(), *module._buffers.items()] + [
            *vars(module).items()
        ]:
            if is_float_tensor(torch, value):
                yield f"{path}.{name}".lstrip("."), module, value


def other_values(torch: Any, weight: Constant, seed: int) -> Any:
    """Each element differs from the weight's value, by up to a half of it. Only the gain of a
    norm changes sign, and a matrix of zeros stays small enough to keep a signal's size."""
    generator = torch.Generator().manual_seed(seed)

    def draw(low: int, high: int) -> Any:
        return torch.randint(low, high, weight.shape, generator=generator, device="cpu").double()

    change = draw(STEPS // 8, STEPS // 2 + 1) * (2 * draw(0, 2) - 1) / STEPS
    if weight.value == 0:
        dims = [n for n in weight.shape if n != 1]
        return change / (1 if weight.is_in_norm else 2 ** (math.prod(dims[1:]).bit_length() // 2))
    is_gain = weight.is_in_norm and weight.is_parameter and math.prod(weight.shape) > 1
    return weight.value * (1 + change) * (1 - 2 * (draw(0, 4) == 0) * is_gain)


def by_words(wanted: list[str], offered: list[str]) -> list[int]:
    """For each wanted name, the place of the offered one that has most words and numbers in common
    with it. Unless that settles them all, they go by their order."""

    def words(name: str) -> set[str]:
        return set(re.findall(r"[a-z]+|\d+", name.lower()))

    choices, places = [], [words(name) for name in offered]
    for own in map(words, wanted):
        shared = [len(own & other) for other in places]
        if shared.count(max(shared)) == 1:
            choices.append(shared.index(max(shared)))
    return choices if len(set(choices)) == len(wanted) else list(range(len(wanted)))


KINDS: tuple[Callable[[Constant], Any], ...] = (
    lambda c: c.name,
    lambda c: (c.is_statistic, c.is_parameter),
    lambda c: (c.is_statistic, bool(c.name)),
    lambda c: c.is_statistic,
    lambda c: c.is_parameter,
)


def pair_constants(wanted: dict[Any, Constant], offered: dict[Any, Constant]) -> dict[Any, Any]:
    """For the keys of `wanted`, those of `offered` that stand for them. Both are in the order of
    their making. Constants are paired by their names, or else if each side has equally many of that
    value, size and kind."""
    pairs: dict[Any, Any] = {}
    for kind in KINDS:
        groups: dict[Any, tuple[list[Any], list[Any]]] = {}
        for side, (found, taken) in enumerate([(wanted, pairs), (offered, set(pairs.values()))]):
            for key, c in found.items():
                if key not in taken and kind(c) != "":
                    group = c.value, math.prod(c.shape), kind(c)
                    groups.setdefault(group, ([], []))[side].append(key)
        for mine, theirs in groups.values():
            if len(mine) == len(theirs):
                places = by_words([wanted[k].name for k in mine], [offered[k].name for k in theirs])
                chosen = {key: theirs[places[i]] for i, key in enumerate(mine)}
                pairs.update({k: to for k, to in chosen.items() if wanted[k].fits(offered[to])})
    return pairs


def some_of(names: list[str]) -> str:
    """For a message."""
    most = 3
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
