"""Calls the reference at given sizes, to see whether it takes them and what it gives."""

import contextlib
import math
import signal
import tracemalloc
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import _arrays
from ._calling import Results, leaves, without_gradients
from ._errors import ReferenceFailed
from ._example import Input
from ._fitting import Sizes, evaluate
from ._reference import Reference

LONGEST_CALL_SECONDS = 600
PRODUCTS = {"matmul", "__matmul__", "mm", "bmm", "mv", "linear"}


@dataclass
class Work:
    flops: int = 0  # in products of matrices, convolutions and attention
    largest: int = 0  # the elements of the largest value on the way

    def is_far_above(self, of_half: "Work") -> bool:
        """Whether it grows faster than a size that has been doubled."""
        return self.flops > 3 * of_half.flops or self.largest > 3 * of_half.largest


@dataclass
class Sample:
    shapes: list[tuple[int, ...]]  # of all that it returns
    dtypes: list[str]
    results: Results
    work: Work
    is_finite: bool


def flops_of(name: str, args: Any, kwargs: Any, result: Any) -> int:
    if name in PRODUCTS:
        return int(2 * result.numel() * args[0].shape[-1])
    if name in ("conv1d", "conv2d", "conv3d") and len(args) > 1:
        return int(2 * result.numel() * args[1][0].numel())
    if name == "scaled_dot_product_attention" and len(args) > 1:
        return int((2 if kwargs.get("is_causal") else 4) * result.numel() * args[1].shape[-2])
    return 0


@contextlib.contextmanager
def measured(arrays: str, work: Work) -> Iterator[None]:
    if arrays != "torch":
        tracemalloc.start()
        try:
            yield
            work.largest = tracemalloc.get_traced_memory()[1] // 8
        finally:
            tracemalloc.stop()
        return
    torch = _arrays.library("torch")

    class Meter(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
        def __torch_function__(self, call: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            result = call(*args, **(kwargs or {}))
            if isinstance(result, torch.Tensor) and args:
                work.largest = max(work.largest, result.numel())
                work.flops += flops_of(getattr(call, "__name__", ""), args, kwargs or {}, result)
            return result

    with Meter():
        yield


class Prober:
    def __init__(self, reference: Reference) -> None:
        self.reference, self.inputs = reference, reference.inputs
        self.np = _arrays.library("numpy")
        self.np.seterr(all="ignore")
        self.ranges: dict[str, tuple[str, str]] = {}  # as the op will have them
        self.held: set[str] = set()  # these keep the example's values

    def draw(self, found: Input, sizes: Sizes) -> Any:
        shape = [evaluate(dim, sizes) for dim in found.dims] or [1]
        random = self.np.random.default_rng([len(found.name), *found.name.encode()])
        low, high = self.ranges.get(found.name, ("-1", "1"))
        if found.name in self.held:
            return found.values.reshape(shape).astype(self.np.int64)
        if _arrays.is_float(found.dtype):
            return random.uniform(float(low), float(high), shape)
        ends = evaluate(low, sizes), evaluate(high, sizes)
        values = random.integers(*ends, shape, endpoint=True)
        values.flat[0], values.flat[-1] = ends
        return values

    def arguments(self, drawn: list[Any], own_dtypes: bool) -> list[Any]:
        reference = self.reference
        make = (
            _arrays.library("torch").from_numpy if reference.arrays == "torch" else self.np.asarray
        )
        arrays = reference.converted([make(values.copy()) for values in drawn])
        if own_dtypes:
            return [_arrays.cast(a, i.dtype) for a, i in zip(arrays, self.inputs, strict=True)]
        return arrays

    def sample(self, sizes: Sizes, own_dtypes: bool = False) -> Sample:
        """Raises whatever the reference does."""
        signal.alarm(LONGEST_CALL_SECONDS)
        kind, work = self.reference.arrays, Work()
        drawn = [self.draw(found, sizes) for found in self.inputs]
        arrays = self.arguments(drawn, own_dtypes)
        if kind == "torch":
            torch = _arrays.library("torch")
            torch.set_default_dtype(torch.float32 if own_dtypes else torch.float64)
        call, context = self.reference.in_precision(None if own_dtypes else "float64")
        with context, measured(kind, work), without_gradients(kind):
            value = call.returned(self.inputs, arrays)
        outputs = [self.as_array(leaf) for leaf in leaves(value)]
        results = Results(list(map(str, value)) if isinstance(value, dict) else [], len(outputs))
        if not own_dtypes:
            self.find_updates(drawn, arrays, outputs, results)
        return Sample(
            [tuple(output.shape) for output in outputs],
            [_arrays.dtype_name(output.dtype) for output in outputs],
            results,
            work,
            all(self.np.isfinite(_arrays.to_numpy(output)).all() for output in outputs),
        )

    def as_array(self, leaf: Any) -> Any:
        if _arrays.kind_of(leaf):
            return leaf
        if isinstance(leaf, self.np.generic):
            return self.np.asarray(leaf)
        raise ReferenceFailed(f"the reference must return tensors, not {type(leaf).__name__}")

    def find_updates(self, drawn: Any, arrays: Any, outputs: Any, results: Results) -> None:
        for i, array in enumerate(arrays):
            after = _arrays.to_numpy(array)
            if not self.np.array_equal(after, drawn[i]):
                results.updated.append(i)
                results.dropped += [
                    n
                    for n, output in enumerate(outputs)
                    if math.prod(output.shape) == after.size
                    and self.np.may_share_memory(_arrays.to_numpy(output), after)
                ]

    def attempt(self, sizes: Sizes) -> Sample | None:
        """None if the reference does not take these sizes."""
        try:
            sample = self.sample(sizes)
        except Exception:
            return None
        return sample if all(map(math.prod, sample.shapes)) else None
