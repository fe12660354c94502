"""From `example` and `shapes` to a description of the reference's arguments."""

import inspect
import keyword
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import _arrays
from ._errors import UsageError
from ._flags import dtype_names

# These mean something else in a header, or to an op's functions.
RESERVED = {"dtype", "rng", "min", "max", "inf", "nan", "true", "false", "null", "pow", "sqrt"}
LONG_NAMES = {"f": "float", "bf": "bfloat", "i": "int", "u": "uint"}


@dataclass
class Input:
    """A tensor of the example, with its dimensions as they lie in memory."""

    name: str
    dtype: str
    shape: tuple[int, ...]  # () for a scalar, which the op holds as one element
    order: list[int]  # for each dimension in memory, which of the function's it is
    low: float = -1.0
    high: float = 1.0
    values: Any = None  # of integers
    needs_gradient: bool = False
    dims: list[str] = field(default_factory=list)  # as expressions, once they are known


@dataclass(frozen=True)
class Slot:
    """Where an input goes among the arguments."""

    index: int


@dataclass
class Example:
    arrays: str
    device: str | None
    inputs: list[Input]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    output_dims: dict[str, list[str]] = field(default_factory=dict)  # those that were named


def free_name(wanted: str, taken: Iterable[str]) -> str:
    name, used = re.sub(r"\W|^(?=\d)|^$", "_", wanted, flags=re.ASCII), {*taken, *RESERVED}
    while name in used or keyword.iskeyword(name):
        name += "_"
    return name


def signature_of(function: Any) -> inspect.Signature | None:
    """Of a module, that of its `forward`."""
    function = getattr(function, "_orig_mod", function)
    function = getattr(function, "_init_fn", function)
    is_module = hasattr(function, "state_dict") and hasattr(function, "forward")
    try:
        return inspect.signature(function.forward if is_module else function)
    except (TypeError, ValueError):
        return None


def positional_names(function: Any, count: int) -> list[str]:
    signature = signature_of(function)
    parameters = signature.parameters.values() if signature else ()
    names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    unnamed = ["x"] if count == 1 else [chr(ord("a") + i) for i in range(count)]
    return [*names, *unnamed[len(names) :]][:count]


def describe(name: str, array: Any) -> Input:
    order = _arrays.memory_order(array)
    laid = _arrays.permute(array, order)
    needs_gradient = bool(getattr(array, "requires_grad", False))
    found = Input(name, _arrays.dtype_name(array.dtype), tuple(laid.shape), order)
    if "complex" in found.dtype or 0 in found.shape:
        raise UsageError(f"the example's {name} is complex or empty, which tlbench cannot vary")
    values = _arrays.to_numpy(laid)
    found.low, found.high = values.min().item(), values.max().item()
    found.values = None if _arrays.is_float(found.dtype) else values
    found.needs_gradient = needs_gradient
    return found


def read_example(example: Any, reference: Any) -> Example:
    """A tuple or a list holds the arguments, a dict the keywords, and anything else is the one."""
    inputs: list[Input] = []
    arrays: list[Any] = []

    def take(name: str, value: Any) -> Any:
        if _arrays.kind_of(value):
            inputs.append(describe(free_name(name, (i.name for i in inputs)), value))
            arrays.append(value)
            return Slot(len(inputs) - 1)
        if type(value) in (tuple, list):
            return type(value)(take(f"{name}_{i}", item) for i, item in enumerate(value))
        if type(value) is dict:
            return {key: take(str(key), item) for key, item in value.items()}
        return value

    kwargs = take("", dict(example)) if isinstance(example, Mapping) else {}
    given = example if isinstance(example, (tuple, list)) else () if kwargs else (example,)
    args = tuple(map(take, positional_names(reference, len(given)), given))
    kinds = sorted({_arrays.kind_of(array) or "" for array in arrays})
    if len(kinds) != 1:
        have = f"arrays of both {' and '.join(kinds)}" if kinds else "no tensor"
        raise UsageError(f"the example has {have}; give the reference's arguments as a tuple")
    return Example(kinds[0], max(map(_arrays.device_of, arrays)), inputs, args, kwargs)


def split_shape(shape: Any) -> tuple[str, list[str]]:
    """The dtype, which may be "", and the dimensions of "i32[rows, 2 * k]" or ("rows", 8)."""
    text = shape if isinstance(shape, str) else ", ".join(map(str, shape))
    typed = re.fullmatch(r"\s*(\w*)\s*\[(.*)\]\s*", text)
    dims = re.split(r",(?![^(]*\))", typed[2] if typed else text)
    return typed[1] if typed else "", [dim.strip() for dim in dims if dim.strip()]


def long_dtype(name: str) -> str:
    short = re.fullmatch(r"(bf|f|i|u)(\d+)", name)
    return LONG_NAMES[short[1]] + short[2] if short else name


def name_shapes(example: Example, shapes: Any) -> None:
    """`shapes` has the tensors' shapes in order, or some of them by name."""
    by_name = {found.name: found for found in example.inputs}
    if not isinstance(shapes, Mapping):
        shapes = [shapes] if isinstance(shapes, str) else list(shapes)
        if len(shapes) != len(by_name):
            raise UsageError(f"there are {len(shapes)} shapes for the tensors {', '.join(by_name)}")
        shapes = dict(zip(by_name, shapes, strict=True))
    for name, shape in shapes.items():
        found, dims = by_name.get(name), split_shape(shape)[1]
        if not found:
            example.output_dims[name] = dims
        elif len(dims) != len(found.shape):
            raise UsageError(
                f"the shape of {name} is named '{', '.join(dims)}', but the example's has "
                f"{len(found.shape)} dimensions"
            )
        else:
            found.dims = [dims[d] for d in found.order]


def example_of_shapes(shapes: Any, reference: Any, arrays: str, dtype: Any) -> Example:
    """Its sizes are chosen later. Integers lie in 0 to 1 unless `ranges` says otherwise."""
    if not isinstance(shapes, Mapping):
        shapes = [shapes] if isinstance(shapes, str) else list(shapes)
        shapes = dict(zip(positional_names(reference, len(shapes)), shapes, strict=True))
    signature = signature_of(reference)
    is_by_name = signature and any(name in signature.parameters for name in shapes)
    example = Example(arrays, None, [], (), {})
    for name, shape in shapes.items():
        own, dims = split_shape(shape)
        if signature and is_by_name and name not in signature.parameters:
            example.output_dims[name] = dims
            continue
        found = Input(name, long_dtype(own or dtype_names(dtype or "f32")[0]), (), [], dims=dims)
        found.order = list(range(len(dims)))
        found.low = found.low if _arrays.is_float(found.dtype) else 0
        example.inputs.append(found)
    taken = list(signature.parameters) if signature and is_by_name else list(shapes)
    example.inputs.sort(key=lambda found: taken.index(found.name))
    for index, found in enumerate(example.inputs):
        if taken[index] == found.name and not example.kwargs:
            example.args += (Slot(index),)
        else:
            example.kwargs[found.name] = Slot(index)
        found.name = free_name(found.name, ())
    return example
