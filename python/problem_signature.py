"""A problem's arguments and results, under names that an op may have."""

from __future__ import annotations

import re
import zlib
from typing import Any, NamedTuple

from op_mistakes import Mistake

LONGEST_NAME, MOST_RANK = 40, 6
RESERVED = re.compile(
    r"dtype(_size)?|rng|null|true|false|inf|nan|pattern|is_b?f\d+|has_(f\d+|matrix_units)"
    r"|max_(shared|local|groups)|subgroup_size|compute_units|cuda_arch"
)
DTYPES = {
    "float64": "f64",
    "float32": "f32",
    "float16": "f16",
    "bfloat16": "bf16",
    "float8_e4m3fn": "f8e4m3",
    "float8_e5m2": "f8e5m2",
    "int64": "i64",
    "int32": "i32",
    "int16": "i16",
    "int8": "i8",
    "uint8": "u8",
    "bool": "bool",
}


class Slot(NamedTuple):
    name: str
    kind: str  # "tensor"; "scalar", which is an option of the op; or "constant"
    dtype: str = ""  # PyTorch's name, or "" for the case's
    dims: tuple[str, ...] = ()
    value: Any = None  # of a constant

    def shape(self) -> str:
        """As an op writes it, which has no tensors of rank 0."""
        if self.dtype and self.dtype not in DTYPES:
            raise Mistake(f"{self.name} is {self.dtype}; a problem may have {', '.join(DTYPES)}")
        if len(self.dims) > MOST_RANK:
            raise Mistake(f"{self.name} has more than the limit of {MOST_RANK} dimensions")
        return f"{DTYPES.get(self.dtype, '')}[{', '.join(self.dims) or 1}]"


class Problem(NamedTuple):
    op: dict[str, Any]  # as the dict OP of an op's file, but for its tensors
    functions: dict[str, Any]
    inputs: list[Slot]
    outputs: list[Slot]
    shapes: list[dict[str, Any]]  # its own, each with "params" and "files"
    facts: dict[str, Any]  # further keys for harness/load/problem.c


class Names:
    """Hands out the problem's own names, changed only where an op could not have them."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def take(self, wanted: str) -> str:
        name = re.sub(r"\W", "_", wanted, flags=re.ASCII)
        name = name if re.match(r"[A-Za-z_]", name) else f"p{name}"
        if len(name) > LONGEST_NAME:
            name = f"{name[: LONGEST_NAME - 10]}_{zlib.crc32(name.encode()):08x}"
        while name in self.taken or RESERVED.fullmatch(name):
            name += "_"
        self.taken.add(name)
        return name


def real_trials(values: list[float]) -> list[float]:
    """With one that the problem does not use, or an answer could ignore the argument."""
    return list(dict.fromkeys([*values, values[0] / 2 if abs(values[0]) >= 0.1 else 0.25]))


def arguments(torch: Any, slots: list[Slot], offered: dict[str, Any]) -> list[Any]:
    """For the problem's reference, from what an op's function is offered."""

    def one(slot: Slot) -> Any:
        if slot.kind == "constant":
            return slot.value
        value = offered[slot.name]
        if slot.kind == "scalar":
            return python_scalar(slot.dtype, value)
        value = value if slot.dims else value.reshape(())
        return value if value.is_floating_point() else value.to(getattr(torch, slot.dtype))

    return [one(slot) for slot in slots]


def python_scalar(dtype: str, value: float) -> Any:
    return bool(value) if dtype == "bool" else int(value) if "int" in dtype else float(value)


def results(slots: list[Slot], returned: Any) -> dict[str, Any]:
    if isinstance(returned, dict):
        returned = list(returned.values())
    values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
    if len(values) != len(slots):
        raise Mistake(f"returned {len(values)} values for {len(slots)} outputs")
    return {slot.name: values[i] for i, slot in enumerate(slots)}
