"""A request's tensors: in the shared memory, and as the op's functions take and give them."""

from __future__ import annotations

import importlib
import math
import mmap
import os
import re
from typing import Any

from op_mistakes import Mistake

MEMORY = 4
WIDE_INTEGERS = {"i64": "int64", "u64": "uint64"}
Tensor = dict[str, Any]  # as python_op.c describes it, and its "array" in the shared memory


def narrow_float(value: Any) -> str:
    """The name of the value's type if that is a float narrower than float64, else ""."""
    found = re.search(r"b?float(8|16|32)", str(getattr(value, "dtype", "")))
    return found[0] if found else ""


class Arrays:
    def __init__(self, torch: Any) -> None:
        self.np: Any = importlib.import_module("numpy")
        self.np.seterr(all="ignore")  # hard inputs overflow on purpose
        self.torch = torch
        self.memory = self.np.empty(0)

    def lay_out(self, tensors: list[Tensor]) -> None:
        size = os.fstat(MEMORY).st_size
        if size != self.memory.nbytes:
            self.memory = self.np.frombuffer(mmap.mmap(MEMORY, size), self.np.float64)
        start, half = 0, sum(math.prod(tensor["shape"]) for tensor in tensors)
        for tensor in tensors:
            end = start + math.prod(tensor["shape"])
            tensor["array"] = self.memory[start:end].reshape(tensor["shape"])
            if tensor["dtype"] in WIDE_INTEGERS:  # which float64 cannot hold
                bits = self.memory[half + start : half + end].view(WIDE_INTEGERS[tensor["dtype"]])
                tensor["bits"] = bits.reshape(tensor["shape"])
            start = end

    def integers(self, tensor: Tensor) -> Any:
        """PyTorch can compute little in uint64, so it gets the same bits as int64."""
        array, bits = tensor["array"], tensor.get("bits")
        if bits is None:
            return array.astype(bool if tensor["dtype"] == "bool" else self.np.int64)
        exact = self.np.where(bits.astype(self.np.float64) == array, bits, array.astype(bits.dtype))
        return exact.view(self.np.int64) if self.torch else exact

    def argument(self, tensor: Tensor, precision: str = "f64") -> Any:
        """`precision` is f64, f32 or "own", which is the tensor's where PyTorch computes in it."""
        array = tensor["array"]
        if not tensor["is_float"]:
            array = self.integers(tensor)
        elif precision != "f64":
            array = array.astype(self.np.float32)
        if not self.torch:
            return array
        own = {"f16": self.torch.float16, "bf16": self.torch.bfloat16}.get(tensor["dtype"])
        value = self.torch.from_numpy(array)
        return value.to(own) if own and precision == "own" else value

    def as_array(self, name: str, value: Any) -> Any:
        if hasattr(value, "detach"):
            value = value.detach().cpu()
            value = (value.double() if value.is_floating_point() else value).numpy()
        array = self.np.asarray(value)
        if array.dtype.kind not in "fiub":
            kind = getattr(value, "dtype", type(value).__name__)
            raise Mistake(f"gave {name} as {kind}, not as an array of real numbers")
        return array

    def store(self, tensor: Tensor, value: Any, may_broadcast: bool = False) -> None:
        name, shape = tensor["name"], tuple(tensor["shape"])
        array = self.as_array(name, value)
        fits = [n for n in array.shape if n != 1] == [n for n in shape if n != 1]
        if not fits and not (may_broadcast and self.broadcasts(array.shape, shape)):
            raise Mistake(f"gave {name} the shape {array.shape}, where the op says {shape}")
        array = array.reshape(shape) if fits else array
        if "bits" in tensor and array.dtype.kind in "iu":
            array = tensor["bits"][...] = array.astype(tensor["bits"].dtype)
        elif "bits" in tensor:
            tensor["bits"][...] = 0
        tensor["array"][...] = array

    def store_mask(self, tensor: Tensor, value: Any) -> None:
        """A mask may leave out the last dimensions, and so speak for whole rows."""
        array, shape = self.as_array(tensor["name"], value), tuple(tensor["shape"])
        if array.dtype.kind != "b":
            raise Mistake(f"gave {tensor['name']} as {array.dtype}, not as booleans")
        padded = array.shape + (1,) * (len(shape) - array.ndim)
        self.store(tensor, array.reshape(padded) if self.broadcasts(padded, shape) else array, True)

    @staticmethod
    def broadcasts(small: tuple[int, ...], shape: tuple[int, ...]) -> bool:
        extra = len(shape) - len(small)
        return extra >= 0 and all(n in (1, shape[extra + i]) for i, n in enumerate(small))
