"""The two sets of weights of a KernelBench model: as KernelBench builds them, and varied.

The judge and the answer's worker each make them anew, and so get the same.
"""

from __future__ import annotations

import math
import types
from typing import Any

from constant_weights import Constant, constant_of, other_values, pair_constants, some_of
from problem_builds import Build, Event, mark_of

VARIED_SHIFT = 1000


class Weights:
    def __init__(self, torch: Any, problem: types.ModuleType) -> None:
        self.torch, self.problem = torch, problem
        self.usual = Build(torch, problem.Model, problem)

    def is_argument(self, weight: Constant) -> bool:
        """An answer may count on a number that its class is built with."""
        numbers = [float(arg) for arg in self.usual.args if isinstance(arg, (int, float))]
        is_among = any(math.isclose(weight.value, number, rel_tol=1e-6) for number in numbers)
        return is_among and math.prod(weight.shape) == 1 and not weight.is_in_norm

    def new_values(self, with_statistics: bool) -> dict[tuple[Event, ...], Any]:
        """Other buffers, such as masks, are constants of the computation."""
        return {
            events: other_values(self.torch, weight, place)
            for place, (events, weight) in enumerate(self.usual.constants.items())
            if (weight.is_parameter or (weight.is_statistic and with_statistics))
            and not self.is_argument(weight)
        }

    def varied(self, model: Any, values: dict[tuple[Event, ...], Any]) -> Build:
        fills = {event: tensor for events, tensor in values.items() for event in events}
        return Build(self.torch, model, self.problem, VARIED_SHIFT, fills)


def unvaried(usual: Build, varied: Build) -> str:
    """What an answer can get wrong about the weights, and yet be right with both sets."""
    before = dict(usual.model.named_parameters())
    kept, copies, seen = [], [], set()
    for name, weight in varied.model.named_parameters():
        if name in varied.tensors and name in before and weight.equal(before[name]):
            kept.append(name)
        elif name in varied.tensors and weight.numel() > 1:
            copies += [name] * (mark_of(weight) in seen)
            seen.add(mark_of(weight))
    gaps = [f"other values of {some_of(kept)}, which the problem fixes"] * bool(kept)
    gaps += [f"values of their own for {some_of(copies)}, which are copies"] * bool(copies)
    return "; ".join(gaps)


def copy_by_name(source: Build, answer: Build) -> None:
    """For weights that the answer has drawn in another way or order. One that had the problem's
    values, and has been changed since, was folded on purpose."""
    torch, weights = source.torch, source.model.state_dict()
    own = answer.model.state_dict() if answer.tensors else {}
    shared = [name for name in own if name in weights and weights[name].shape == own[name].shape]
    floats = [name for name in shared if name in answer.tensors]
    misplaced = {mark_of(own[name]) for name in floats if not constant_of(own[name])}
    for name in shared:
        if name not in floats or mark_of(weights[name]) not in answer.marks - misplaced:
            with torch.no_grad():
                own[name].copy_(weights[name])


class AnswerModels:
    """An answer's class, built with each set of the problem's weights."""

    def __init__(self, weights: Weights, model: Any) -> None:
        self.weights, self.model = weights, model
        self.usual = Build(weights.torch, model, weights.problem)
        copy_by_name(weights.usual, self.usual)

    def varied(self, with_statistics: bool) -> tuple[Any, list[str]]:
        """Also the problem's weights that the answer may hold in a form that could not be varied.
        A weight for which it has no tensor at all is one that it ignores, and not among them."""
        weights, values = self.weights, self.weights.new_values(with_statistics)
        names = {constant.name for constant in self.usual.constants.values()} - {""}
        wanted = {
            k: c for k, c in weights.usual.constants.items() if k in values or c.name in names
        }
        pairs = pair_constants(wanted, self.usual.constants)
        source = weights.varied(weights.problem.Model, values)
        answer = weights.varied(self.model, {pairs[k]: v for k, v in values.items() if k in pairs})
        copy_by_name(source, answer)
        given = answer.marks | set(map(mark_of, answer.tensors.values()))
        missing = [
            weights.usual.constants[key]
            for key, tensor in values.items()
            if key not in pairs and mark_of(tensor.float()) not in given
        ]
        spare = [c for key, c in self.usual.constants.items() if key not in pairs.values()]
        return answer.model, [w.name for w in missing if may_hold(answer, spare, w)]


def may_hold(answer: Build, spare: list[Constant], weight: Constant) -> bool:
    """As when it has joined two weights, or has made one with NumPy."""
    count = math.prod(weight.shape)
    sizes = [
        math.prod(c.shape)
        for c in spare
        if c.value == weight.value and (weight.is_statistic or not c.is_statistic)
    ]
    sizes += [
        int((tensor == weight.value).sum())
        for name, tensor in answer.tensors.items()
        if weight.is_statistic or not weight._replace(name=name, is_parameter=False).is_statistic
    ]
    return any(size >= min(count, 2) for size in sizes)
