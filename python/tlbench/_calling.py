"""Calls a function as the example did, from an op's tensors. Kernel and reference share this."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _arrays
from ._example import Input, Slot
from ._receiving_torch import Arrival, unpack_with


@dataclass
class Results:
    """Where the op's outputs are among what the reference returns."""

    keys: list[str] = field(default_factory=list)  # if it returns a dict
    count: int = 0
    dropped: list[int] = field(default_factory=list)  # these are inputs that it has updated
    updated: list[int] = field(default_factory=list)  # by their places among the inputs


@dataclass
class Gradients:
    """Which gradients the backward gives."""

    inputs: list[int]
    weights: list[int] = field(default_factory=list)  # by their places among the function's own
    joins_weights: bool = False  # into one tensor, since an op has only so many
    blank: list[int] = field(default_factory=list)  # inputs that only have a shape


def leaves(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, (tuple, list)):
        return [leaf for item in value for leaf in leaves(item)]
    return [] if value is None else [value]


def filled(template: Any, arrays: Sequence[Any]) -> Any:
    if isinstance(template, Slot):
        return arrays[template.index]
    if type(template) in (tuple, list):
        return type(template)(filled(item, arrays) for item in template)
    if type(template) is dict:
        return {key: filled(item, arrays) for key, item in template.items()}
    return template


def as_in_example(array: Any, found: Input) -> Any:
    if not found.dims:
        return array.reshape(())
    if found.order == sorted(found.order):
        return array
    return _arrays.permute(array, [found.order.index(d) for d in range(len(found.order))])


@dataclass
class Call:
    function: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    weights: list[Any] = field(default_factory=list)

    def returned(self, inputs: list[Input], arrays: Sequence[Any]) -> Any:
        given = list(map(as_in_example, arrays, inputs))
        return self.function(*filled(self.args, given), **filled(self.kwargs, given))

    def outputs(self, inputs: list[Input], arrays: Sequence[Any], results: Results) -> list[Any]:
        """Without the inputs that are updated."""
        value = self.returned(inputs, arrays)
        if isinstance(value, Mapping) and set(results.keys) == set(map(str, value)):
            by_key = {str(key): item for key, item in value.items()}
            value = [by_key[key] for key in results.keys]
        found = leaves(value)
        if len(found) != results.count:
            return found
        return [leaf for i, leaf in enumerate(found) if i not in results.dropped]

    def gradients(
        self, inputs: list[Input], arrays: Sequence[Any], results: Results, wanted: Gradients
    ) -> list[Any]:
        """`arrays` has the inputs, and then a gradient for each float output."""
        given, incoming = list(arrays[: len(inputs)]), arrays[len(inputs) :]
        for i in wanted.blank:
            given[i] = _arrays.library(_arrays.kind_of(given[i]) or "").zeros_like(given[i])

        def forward(*sources: Any) -> list[Any]:
            replaced = dict(enumerate(given)) | dict(zip(wanted.inputs, sources, strict=True))
            outputs = self.outputs(inputs, list(replaced.values()), results)
            floats = [y for y in outputs if _arrays.is_float(_arrays.dtype_name(y.dtype))]
            return [y.reshape(dy.shape) for y, dy in zip(floats, incoming, strict=True)]

        sources = [given[i] for i in wanted.inputs]
        if _arrays.kind_of(arrays[0]) == "jax":
            import jax

            return list(jax.vjp(forward, *sources)[1](list(incoming)))
        found = autograd(forward, sources, [self.weights[i] for i in wanted.weights], incoming)
        if wanted.joins_weights:
            flat = [gradient.reshape(-1) for gradient in found[len(sources) :]]
            found[len(sources) :] = [_arrays.library("torch").cat(flat)]
        return found


def unpack_call(parcel: str, arrival: Arrival) -> Call:
    function, args, kwargs = unpack_with(parcel, arrival)
    return Call(function, args, kwargs, arrival.weights)


def autograd(forward: Any, sources: list[Any], weights: list[Any], incoming: Any) -> list[Any]:
    torch = _arrays.library("torch")
    sources = [source.detach().requires_grad_() for source in sources]
    with torch.enable_grad():
        outputs = forward(*sources)
    live = [i for i, output in enumerate(outputs) if output.requires_grad]
    if not live:
        raise RuntimeError("autograd finds no path from the inputs to the outputs")
    # A backward may overwrite the gradient that it is given, as a fused one often does.
    given = [incoming[i].to(outputs[i].dtype, copy=True) for i in live]
    origins = sources + weights
    found = torch.autograd.grad([outputs[i] for i in live], origins, given, allow_unused=True)
    return [torch.zeros_like(x) if dx is None else dx for x, dx in zip(origins, found, strict=True)]


def without_gradients(arrays: str) -> Any:
    return _arrays.library("torch").no_grad() if arrays == "torch" else contextlib.nullcontext()
