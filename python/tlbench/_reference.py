"""Runs a reference that was written for the example's dtypes and device, on the host in float64."""

import contextlib
import functools
import os
from collections.abc import Sequence
from typing import Any

from . import _arrays
from ._calling import Call, unpack_call
from ._example import Input
from ._receiving_torch import Arrival

MANY_ELEMENTS = 1 << 19
CASTS = {"float": "float32", "half": "float16", "bfloat16": "bfloat16"}


@functools.cache
def host_mode() -> Any:
    torch = _arrays.library("torch")

    class OnHost(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
        """Turns the dtypes `narrow` into `wide`, and every device into the host."""

        def __init__(self, narrow: set[Any], wide: Any) -> None:
            super().__init__()
            self.narrow, self.wide = narrow, wide
            self.casts = {getattr(torch.Tensor, m): getattr(torch, d) for m, d in CASTS.items()}

        def mapped(self, value: Any) -> Any:
            if isinstance(value, torch.dtype):
                return self.wide if value in self.narrow else value
            is_card = isinstance(value, (str, torch.device)) and str(value)[:5] in ("cuda", "cuda:")
            return "cpu" if is_card else value

        def __torch_function__(self, call: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            if call is torch.Tensor.cuda:
                return args[0]
            if self.casts.get(call) in self.narrow:
                return args[0].to(self.wide)
            keywords = {key: self.mapped(value) for key, value in (kwargs or {}).items()}
            return call(*map(self.mapped, args), **keywords)

    return OnHost


class Reference:
    def __init__(self, parcel: str, arrays: str, inputs: list[Input]) -> None:
        self.parcel, self.arrays, self.inputs = parcel, arrays, inputs
        self.calls: dict[Any, Call] = {}  # by the dtype of their weights
        self.threads, self.has_large_weights = 0, os.path.getsize(parcel) > 4 * MANY_ELEMENTS
        if arrays == "jax":
            import jax

            jax.config.update("jax_platforms", "cpu")
            jax.config.update("jax_enable_x64", True)

    def call(self, floats: Any) -> Call:
        if floats not in self.calls:
            arrival = Arrival(is_reference=True, floats=floats)
            self.calls[floats] = unpack_call(self.parcel, arrival)
        return self.calls[floats]

    def converted(self, arrays: Sequence[Any]) -> list[Any]:
        """From PyTorch's or NumPy's, with integers as the example had them."""
        library = _arrays.library(self.arrays)
        made = [array if self.arrays == "torch" else library.asarray(array) for array in arrays]
        for i, found in enumerate(self.inputs):
            if not _arrays.is_float(found.dtype):
                made[i] = _arrays.cast(made[i], found.dtype)
        self.choose_threads(made)
        return made

    def choose_threads(self, arrays: Sequence[Any]) -> None:
        """On a small case, PyTorch's threads would mostly wait, and take the worker's cores."""
        if self.arrays == "torch":
            torch = _arrays.library("torch")
            self.threads = self.threads or torch.get_num_threads()
            is_large = self.has_large_weights or sum(a.numel() for a in arrays) > MANY_ELEMENTS
            torch.set_num_threads(self.threads if is_large else 1)

    def in_precision(self, wide: str | None) -> tuple[Call, Any]:
        """The call, and a context to make it in. With None, all keep their own dtypes."""
        if self.arrays != "torch":
            return self.call(None), contextlib.nullcontext()
        torch = _arrays.library("torch")
        halves = {found.dtype for found in self.inputs} & set(_arrays.HALVES)
        narrow = {getattr(torch, name) for name in ("float32", *halves)} if wide else set()
        floats = getattr(torch, wide) if wide else None
        return self.call(floats), host_mode()(narrow, floats)

    def precision_of(self, arrays: Sequence[Any]) -> str | None:
        """Which one the program asks for: it tells by the tensors and the default dtype."""
        if self.arrays != "torch" or any(
            _arrays.dtype_name(a.dtype) in _arrays.HALVES for a in arrays
        ):
            return None
        return _arrays.dtype_name(_arrays.library("torch").get_default_dtype())

    def finished(self, value: Any, wide: str | None) -> Any:
        """What the reference has rounded on purpose, as to 8 bits, is exact in float64 too."""
        if self.arrays != "torch":
            return value.get() if self.arrays == "cupy" else _arrays.library("numpy").asarray(value)
        is_rounded = (
            _arrays.kind_of(value) and value.is_floating_point() and value.element_size() < 4
        )
        return value.double() if is_rounded and wide == "float64" else value
