"""What differs between the arrays of PyTorch, NumPy, CuPy and JAX. None is imported unasked."""

import importlib
import sys
from typing import Any

# The module of each kind that has `asarray`, and the one that has its class of arrays.
KINDS = {
    "torch": ("torch", "Tensor"),
    "numpy": ("numpy", "ndarray"),
    "cupy": ("cupy", "ndarray"),
    "jax": ("jax.numpy", "ndarray"),
}
HALVES = ("float16", "bfloat16")


def library(kind: str) -> Any:
    return importlib.import_module(KINDS[kind][0])


def kind_of(value: Any) -> str | None:
    for kind, (module, name) in KINDS.items():
        if isinstance(value, getattr(sys.modules.get(module), name, ())):
            return kind
    return None


def dtype_name(dtype: Any) -> str:
    """As PyTorch spells it, which the program reads too."""
    return dtype.__name__ if isinstance(dtype, type) else str(dtype).removeprefix("torch.")


def is_float(dtype: str) -> bool:
    return "float" in dtype


def device_of(array: Any) -> str:
    """By the program's name for it."""
    kind = kind_of(array)
    if kind == "torch" and array.is_cuda:
        return f"cuda:{array.device.index}"
    if kind == "cupy":
        return f"cuda:{array.device.id}"
    if kind == "jax" and (place := min(array.devices(), key=lambda d: d.id)).platform == "gpu":
        return f"cuda:{place.id}"
    return "cpu:0"


def to_numpy(array: Any) -> Any:
    """Floats come as float64."""
    np, kind = library("numpy"), kind_of(array)
    if kind == "torch":
        array = array.detach().cpu()
        return (array.double() if array.is_floating_point() else array).numpy()
    array = np.asarray(array.get() if kind == "cupy" else array)
    return array.astype(np.float64, copy=False) if is_float(dtype_name(array.dtype)) else array


def cast(array: Any, dtype: str) -> Any:
    if kind_of(array) == "torch":
        return array.to(getattr(library("torch"), dtype))
    return array.astype(dtype, copy=False)


def permute(array: Any, order: list[int]) -> Any:
    return array.permute(order) if kind_of(array) == "torch" else array.transpose(order)


def memory_order(array: Any) -> list[int]:
    """Its dimensions from the slowest in memory to the fastest."""
    kind, order = kind_of(array), list(range(array.ndim))
    if kind == "jax":
        return order
    strides = array.stride() if kind == "torch" else array.strides
    long = [d for d in order if array.shape[d] > 1 and strides[d]]
    moved = iter(sorted(long, key=lambda d: -abs(strides[d])))
    return [next(moved) if d in long else d for d in order]
