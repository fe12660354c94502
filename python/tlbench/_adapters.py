"""What the files that _staging.py writes call, in the program's workers."""

import functools
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import _arrays
from ._calling import Gradients, Results, unpack_call, without_gradients
from ._example import Input
from ._receiving_torch import Arrival
from ._reference import Reference


@dataclass
class Binding:
    """How the op's tensors become one function's arguments. It is kept beside the file."""

    parcel: str  # the name of the file that holds the function
    arrays: str
    inputs: list[Input] | None = None  # None for an op that was not worked out from an example
    results: Results | None = None
    gradients: Gradients | None = None
    tracks_gradients: bool = False
    held: tuple[int, ...] = ()  # the inputs that keep the example's values


def read_binding(file: str) -> tuple[Binding, str]:
    """And its parcel's path."""
    with open(os.path.splitext(file)[0] + ".binding", "rb") as kept:
        binding: Binding = pickle.load(kept)
    return binding, os.path.join(os.path.dirname(os.path.abspath(file)), binding.parcel)


@functools.cache
def kernel(file: str) -> Callable[..., Any]:
    binding, parcel = read_binding(file)
    call = unpack_call(parcel, Arrival())
    inputs, results, gradients = binding.inputs or [], binding.results, binding.gradients
    if binding.arrays == "torch":
        _arrays.library("torch").set_grad_enabled(binding.tracks_gradients)
    if gradients:
        return lambda *arrays: call.gradients(inputs, arrays, results or Results(), gradients)
    if results:
        return lambda *arrays: call.outputs(inputs, arrays, results) or None
    return lambda *arrays: call.outputs(inputs, arrays, Results()) or None


class Op:
    """Its methods are the functions of an op's file."""

    def __init__(self, file: str, op: dict[str, Any]) -> None:
        self.binding, parcel = read_binding(file)
        self.inputs, self.names = self.binding.inputs or [], list(op["inputs"])
        self.source = Reference(parcel, self.binding.arrays, self.inputs)
        self.source.call(None)

    def reference(self, **given: Any) -> tuple[Any, ...]:
        binding, source = self.binding, self.source
        results = binding.results or Results()
        arrays = source.converted([given[name] for name in self.names])
        wide = source.precision_of(arrays)
        call, context = source.in_precision(wide)
        with context, without_gradients(binding.arrays):
            if binding.gradients:
                values = call.gradients(self.inputs, arrays, results, binding.gradients)
            else:
                values = call.outputs(self.inputs, arrays, results)
                values += [arrays[i] for i in results.updated]
        return tuple(source.finished(value, wide) for value in values)

    def adjust(self) -> dict[str, Any]:
        return {self.inputs[i].name: self.inputs[i].values for i in self.binding.held}
