"""Builds a KernelBench model, and watches which values its constructor makes.

A constructor may fold a weight into others, or repack it. So a weight that starts with one value
throughout gets its other values at the moment when it is made, and not afterwards.
"""

from __future__ import annotations

import contextlib
import re
import types
from collections import Counter
from collections.abc import Iterator
from typing import Any

from constant_weights import Constant, constant_of, is_float_tensor, tensors_of
from problem_modes import calls_through

USUAL_SEED = 42  # KernelBench's own
FILLS = re.compile(r"(new_)?(ones|zeros|full)(_like)?|fill_|zero_|constant_")
OVERWRITES = re.compile(r"(new_)?empty.*|.*(uniform|normal|copy)_")
Event = tuple[Constant, int]  # the making of a constant, and how many like it came before
Mark = tuple[Any, ...]


def mark_of(tensor: Any) -> Mark:
    """Enough of its values to know them again."""
    flat = tensor.detach().reshape(-1)
    return flat.numel(), *flat[:8].tolist(), *flat[-8:].tolist()


@contextlib.contextmanager
def replaced(owner: Any, name: str, value: Any) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)


class Build:
    """Seeded as KernelBench does it, so that classes which make the same layers get the same
    weights. `shift` is added to every seed, and `fills` has the values for some constants."""

    def __init__(
        self,
        torch: Any,
        model: Any,
        problem: types.ModuleType,
        shift: int = 0,
        fills: dict[Event, Any] | None = None,
    ) -> None:
        self.torch, self.fills = torch, fills or {}
        self.marks: set[Mark] = set()  # of all that it has held at any time
        self.counts: Counter[Constant] = Counter()
        self.made: dict[int, list[Event]] = {}  # by address
        self.copied: dict[int, int] = {}  # for a constant's copy, the address of its source
        self.alive: list[Any] = []  # so that no address is used twice
        modules: list[Any] = []
        seed, start = torch.manual_seed, torch.nn.Module.__init__

        def start_and_note(module: Any, *args: Any, **keywords: Any) -> None:
            modules.append(module)
            start(module, *args, **keywords)

        seed(USUAL_SEED)
        self.args = problem.get_init_inputs()
        seed(USUAL_SEED + shift)
        with (
            torch.no_grad(),
            replaced(torch, "manual_seed", lambda seed_given: seed(seed_given + shift)),
            replaced(torch.nn.Module, "__init__", start_and_note),
            calls_through(torch, self.watch),
        ):
            self.model = model(*self.args)
        is_module = isinstance(self.model, torch.nn.Module)
        self.tensors = {n: t for n, _, t in tensors_of(torch, self.model)} if is_module else {}
        #: By the events that made each of them.
        self.constants = self.name_constants([self.model] * is_module + modules)
        self.alive.clear()

    def watch(self, name: str, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        result = function(*args, **named)
        if name == "__get__" or not is_float_tensor(self.torch, result):
            return result
        if OVERWRITES.fullmatch(name):
            self.made.pop(result.data_ptr(), None)
        elif found := constant_of(result):
            given = [v for v in (*args, *named.values()) if is_float_tensor(self.torch, v)]
            self.trace(name, found, result, given)
        if result.is_contiguous():
            self.marks.add(mark_of(result))
        return result

    def trace(self, name: str, found: Constant, result: Any, given: list[Any]) -> None:
        """A view, a copy or a product of constants is no weight of its own, but log(10) is."""
        sources = [(c, tensor.data_ptr()) for tensor in given if (c := constant_of(tensor))]
        is_made = FILLS.fullmatch(name) or not (given or name in ("cat", "stack"))
        if is_made or (sources and found.value not in (0, 1, *(c.value for c, _ in sources))):
            self.note(found, result)
        elif source := next((at for c, at in sources if c.fits(found)), None):
            self.copied[result.data_ptr()] = self.copied.get(source, source)
            self.alive.append(result)

    def note(self, found: Constant, tensor: Any) -> None:
        event = found, self.counts[found]
        self.counts[found] += 1
        earlier = [e for e in self.made.get(tensor.data_ptr(), []) if e[0] == found]
        self.made[tensor.data_ptr()] = [*earlier, event]
        self.alive.append(tensor)
        if event in self.fills:
            tensor.data.copy_(self.fills[event].reshape(tensor.shape))

    def name_constants(self, modules: list[Any]) -> dict[tuple[Event, ...], Constant]:
        """The first module is the model. Any other may have been dropped after it was folded."""
        holders: dict[int, tuple[str, Any, Any]] = {}
        for module in modules:
            prefix = "" if module is self.model else f"{type(module).__name__}."
            for name, owner, tensor in tensors_of(self.torch, module):
                holders.setdefault(tensor.data_ptr(), (prefix + name, owner, tensor))
        for copy, source in self.copied.items():
            if copy in holders:
                holders.setdefault(source, holders[copy])
        return {
            tuple(events): events[0][0].held_as(self.torch, *holders[at])
            if at in holders
            else events[0][0]
            for at, events in self.made.items()
        }
