"""Rebuilds what _sending_torch.py has packed."""

import functools
import importlib
import io
import linecache
from dataclasses import dataclass, field
from typing import Any

from ._arrays import library
from ._receiving import remember_source, unpack

# What changes a result, by its path from `torch`. Precision is read where every release has it.
SETTINGS = (
    "backends.cuda.matmul.allow_tf32",
    "backends.cudnn.allow_tf32",
    "backends.cuda.matmul.allow_fp16_reduced_precision_reduction",
    "backends.cudnn.benchmark",
    "backends.cudnn.deterministic",
    "backends.cuda.matmul.fp32_precision",
    "backends.cudnn.conv.fp32_precision",
)
# Past its limit, torch.compile quietly runs the plain function, which is not the one to be checked.
COMPILE_LIMITS = ("cache_size_limit", "accumulated_cache_size_limit")


@dataclass
class TensorForm:
    dtype: Any
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    device: str
    requires_grad: bool
    is_parameter: bool


@dataclass
class Arrival:
    """How tensors are rebuilt. A reference has its own on the host, in the dtype `floats`."""

    is_reference: bool = False
    floats: Any = None
    weights: list[Any] = field(default_factory=list)  # gathers those that need a gradient


ARRIVALS: list[Arrival] = []


def unpack_with(path: str, arrival: Arrival) -> Any:
    ARRIVALS.append(arrival)
    try:
        return unpack(path)
    finally:
        ARRIVALS.pop()


def tensor(form: TensorForm, contents: bytes) -> Any:
    torch, arrival = library("torch"), ARRIVALS[-1]
    is_widened = arrival.floats and form.dtype.is_floating_point
    made = torch.empty_strided(
        form.shape,
        form.strides,
        dtype=arrival.floats if is_widened else form.dtype,
        device="cpu" if arrival.is_reference else form.device,
    )
    if contents:
        raw = torch.frombuffer(bytearray(contents), dtype=torch.uint8)
        made.copy_(raw.view(form.dtype).view(form.shape))
    made.requires_grad_(form.requires_grad)
    made = torch.nn.Parameter(made, form.requires_grad) if form.is_parameter else made
    if form.requires_grad:
        arrival.weights.append(made)
    return made


def set_attributes(made: Any, attributes: dict[str, Any]) -> None:
    vars(made).update(attributes)


def setting(torch: Any, path: str) -> tuple[Any, str]:
    *owners, name = path.split(".")
    return functools.reduce(getattr, owners, torch), name


def read_settings(torch: Any) -> dict[str, Any]:
    values = {"dtype": torch.get_default_dtype()}
    for path in SETTINGS:
        try:
            values[path] = getattr(*setting(torch, path))
        except (AttributeError, AssertionError, RuntimeError):
            continue  # this release lacks it, or its other spelling is in use
    return values


def apply_settings(values: dict[str, Any]) -> None:
    if ARRIVALS[-1].is_reference:
        return
    torch = library("torch")
    torch.set_default_dtype(values.pop("dtype"))
    for path, value in values.items():
        if read_settings(torch).get(path) != value:
            setattr(*setting(torch, path), value)


def triton_kernel(
    function: Any, options: dict[str, Any], modules: dict[str, Any], lines: list[str]
) -> Any:
    """`lines` has its source, at its place in the file."""
    path = function.__code__.co_filename
    function.__globals__.update(modules)
    known = linecache.getlines(path)
    remember_source(path, lines)
    kernel = importlib.import_module("triton").jit(function, **options)
    remember_source(path, known or lines)
    return kernel


def compiled(original: Any, options: dict[str, Any]) -> Any:
    if ARRIVALS[-1].is_reference:
        return original
    config = importlib.import_module("torch._dynamo").config
    for name in COMPILE_LIMITS:
        setattr(config, name, 1 << 20)
    return library("torch").compile(original, **options)


def scripted(saved: bytes) -> Any:
    arrival = ARRIVALS[-1]
    made = library("torch").jit.load(io.BytesIO(saved), "cpu" if arrival.is_reference else None)
    return made.to(arrival.floats) if arrival.floats else made


def never_compiled(original: Any) -> Any:
    return importlib.import_module("torch._dynamo").disable(original)


def all_operators() -> Any:
    return library("torch").ops


def operator_named(qualified: str) -> Any:
    space, _, name = qualified.partition("::")
    return getattr(getattr(all_operators(), space), name, None)


def operator(qualified: str, overload: str | None, _registered: None = None) -> Any:
    packet = operator_named(qualified)
    return getattr(packet, overload) if overload else packet


@dataclass
class OperatorParts:
    schema: str
    first: Any
    kernels: dict[str | None, Any]  # by device
    fake: Any
    backward: Any
    setup_context: Any


DEFINED: list[Any] = []  # PyTorch forgets an operator that nobody holds


def define_operator(qualified: str, parts: OperatorParts) -> None:
    if operator_named(qualified) is not None:
        return
    torch = library("torch")
    made = torch.library.CustomOpDef(*qualified.split("::"), parts.schema, parts.first)
    for device, kernel in parts.kernels.items():
        made.register_kernel(device, kernel)
    if parts.fake:
        made.register_fake(parts.fake)
    if parts.backward:
        made.register_autograd(parts.backward, setup_context=parts.setup_context)
    DEFINED.append(made)


def find_operator(qualified: str, modules: list[str], libraries: list[str]) -> None:
    for path in libraries:
        if operator_named(qualified) is None:
            all_operators().load_library(path)
    for name in modules:
        # A stand-in for one of the user's modules runs its file when it is asked for more.
        module = importlib.import_module(name)
        vars(module).get("__run_file__", list)()
    if operator_named(qualified) is None:
        raise ImportError(f"the worker cannot find what registers the operator {qualified}")
