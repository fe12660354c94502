"""Modes under which a problem's own code runs, unchanged, as the judge needs it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Handler = Callable[[str, Any, list[Any], dict[str, Any]], Any]
CASTS = {"float": "float32", "half": "float16", "bfloat16": "bfloat16"}


def calls_through(torch: Any, handler: Handler) -> Any:
    """Has `handler` make each call into PyTorch."""

    def handle(_: Any, function: Any, kinds: Any, args: Any = (), keywords: Any = None) -> Any:
        return handler(getattr(function, "__name__", ""), function, list(args), keywords or {})

    return type("Mode", (torch.overrides.TorchFunctionMode,), {"__torch_function__": handle})()


def host_mode(torch: Any, handler: Handler) -> Any:
    """The same, but the calls stay on the host whatever they ask for."""

    def on_host(value: Any) -> Any:
        is_card = isinstance(value, (str, torch.device)) and str(value).split(":")[0] == "cuda"
        return "cpu" if is_card else value

    def call(name: str, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        if name == "cuda":
            return args[0]
        named = {key: on_host(value) for key, value in named.items()}
        return handler(name, function, [on_host(arg) for arg in args], named)

    return calls_through(torch, call)


def widened(torch: Any, narrow: set[Any], wide: Any) -> Any:
    """Code that asks for one of the `narrow` types gets `wide`. A view of bits keeps its type."""

    def widen(value: Any) -> Any:
        return wide if isinstance(value, torch.dtype) and value in narrow else value

    def call(name: str, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        if name in CASTS and getattr(torch, CASTS[name]) in narrow:
            return args[0].to(wide)
        if name == "view":
            return function(*args, **named)
        return function(*map(widen, args), **{key: widen(value) for key, value in named.items()})

    return host_mode(torch, call)


def drawing_from(torch: Any, drawn: list[Any], generators: tuple[str, ...]) -> Any:
    """Each call of one of the `generators` gives the next drawn tensor of its shape. So inputs get
    tlbench's values, and still the form that the problem gives them, such as a triangle's."""
    left = list(drawn)

    def call(name: str, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        made = function(*args, **named)
        for i, tensor in enumerate(left if name.removesuffix("_like") in generators else []):
            if tensor.shape == made.shape:
                return left.pop(i)
        return made

    return host_mode(torch, call)


def product_factors(name: str, args: list[Any], result: Any) -> list[int]:
    """Sizes whose product is the multiplications in a matrix product or a convolution."""
    if name.startswith("conv_transpose"):
        return [*args[0].shape, *args[1].shape[1:]]
    if name in ("conv1d", "conv2d", "conv3d"):
        return [*result.shape, *args[1].shape[1:]]
    if name in ("linear", "matmul", "__matmul__", "mm", "bmm", "mv"):
        return [*result.shape, args[0].shape[-1]]
    if name in ("addmm", "baddbmm"):
        return [*result.shape, args[1].shape[-1]]
    if name == "scaled_dot_product_attention":
        return [*args[0].shape[:-1], args[1].shape[-2], args[0].shape[-1] + args[2].shape[-1]]
    if name == "einsum" and len(args) == 3 and "." not in args[0]:
        labels = args[0].replace(" ", "").partition("->")[0].replace(",", "")
        sizes = [*args[1].shape, *args[2].shape]
        return list({label: sizes[i] for i, label in enumerate(labels)}.values())
    return []


def counting(torch: Any, products: list[list[int]], names: set[str]) -> Any:
    """Notes the factors of each product, and the names of the functions that made them."""

    def call(name: str, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        result = function(*args, **named)
        factors = product_factors(name, [*args, *named.values()], result)
        if factors and all(factors):
            products.append(factors)
            names.add(name)
        return result

    return host_mode(torch, call)
