"""Seeing whether a function compares a NaN, which makes its verdict mean nothing.

A NaN that is made and then thrown away, as by `where(n > 0, x / n, 0)`, does no harm.
"""

from __future__ import annotations

from typing import Any

COMPARISONS = frozenset(
    "lt le gt ge eq ne less less_equal greater greater_equal equal not_equal array_equal "
    "isclose allclose".split()
)
SCALAR_METHODS = ("__float__", "item")


def refuse_nans(name: str, operands: Any) -> None:
    """A number that leaves its array cannot be followed, so that counts as comparing it."""
    if name.strip("_") in COMPARISONS or name in SCALAR_METHODS:
        for nans in (operand != operand for operand in operands):
            if nans.any() if hasattr(nans, "any") else nans:
                raise FloatingPointError("compared a NaN")


def call_with_torch(torch: Any, function: Any, arguments: dict[str, Any]) -> Any:
    def run(_mode: Any, step: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        refuse_nans(getattr(step, "__name__", ""), args)
        return step(*args, **kwargs or {})

    with type("Watching", (torch.overrides.TorchFunctionMode,), {"__torch_function__": run})():
        return function(arguments)


def call_with_numpy(np: Any, function: Any, arguments: dict[str, Any]) -> Any:
    def viewed(value: Any, kind: type) -> Any:
        if type(value) in (list, tuple):
            return type(value)(viewed(item, kind) for item in value)
        if isinstance(value, dict):
            return {name: viewed(item, kind) for name, item in value.items()}
        is_array = isinstance(value, (np.ndarray, np.floating))
        return np.asarray(value).view(kind) if is_array else value

    def run(step: Any, name: str, args: Any, kwargs: Any) -> Any:
        args, kwargs = viewed((args, kwargs), np.ndarray)
        refuse_nans(name, args)
        return viewed(step(*args, **kwargs), watched)

    def run_ufunc(_array: Any, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        return run(getattr(ufunc, method), ufunc.__name__, args, kwargs)

    def run_function(_array: Any, step: Any, _types: Any, args: Any, kwargs: Any) -> Any:
        return run(step, step.__name__, args, kwargs)

    def method(name: str) -> Any:
        return lambda *args: run(getattr(np.ndarray, name), name, args, {})

    hooks = {"__array_ufunc__": run_ufunc, "__array_function__": run_function}
    hooks |= {name: method(name) for name in (*SCALAR_METHODS, "__getitem__")}
    watched = type("Watched", (np.ndarray,), hooks)
    return viewed(function(viewed(arguments, watched)), np.ndarray)
