"""A driver for Triton that compiles for a named card and launches on the simulator.

backends/sim/triton.c is the other end.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import math
import os
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from kernel_errors import Halted, Unavailable
from triton_card import Card

SUBMIT = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_char_p, ctypes.c_char_p)
FLOATS = ("fp16", "bf16", "fp32", "f32", "fp64")
MOST_GROUPS = (2**31 - 1, 65535, 65535)
USUAL_REGISTERS = 32
REGISTER_COUNT, FRAME_SIZE = 0x2F, 0x11  # attributes in a cubin


def scalar_bits(kind: str, value: Any) -> int:
    """As a signed integer of 64 bits, whose low bytes the kernel reads."""
    if kind in FLOATS:
        raw = bytes(ctypes.c_double(value) if kind == "fp64" else ctypes.c_float(value))
        raw = struct.pack("<e", value) if kind == "fp16" else raw[2:] if kind == "bf16" else raw
        value = int.from_bytes(raw, "little")
    return ctypes.c_int64(int(value)).value


def pointer(name: str, value: Any) -> Any:
    if value is None or isinstance(value, int):
        if value:
            raise Unavailable(f"{name} is a bare address, which says nothing of its tensor")
        return 0
    tensor = value if hasattr(value, "storage") else value.base  # of triton.reinterpret
    is_old = not hasattr(tensor, "untyped_storage")  # PyTorch 1
    storage = tensor.storage() if is_old else tensor.untyped_storage()
    return {
        "name": name,
        "dtype": str(tensor.dtype).rpartition(".")[2],
        "address": tensor.data_ptr(),
        "storage": storage.data_ptr(),
        "bytes": storage.nbytes(),
    }


def descriptor(name: str, value: Any, layout: dict[str, Any] | None) -> list[Any]:
    """The parameters that a TensorDescriptor becomes. Cards before Hopper have no `layout`."""
    extent, fills_nan = [*value.shape, *value.strides], getattr(value, "padding", "") == "nan"
    if layout is None:
        return [pointer(name, value.base), *extent, int(fills_nan), *extent]
    if layout["fp4_padded"]:
        raise Unavailable(f"{name} is a descriptor of padded fp4")
    tensor_map = {
        "dims": list(value.shape)[::-1],
        "strides": [stride * layout["elem_size"] for stride in value.strides][::-1],
        "box": layout["block_size"][::-1],
        "swizzle": (0, 32, 64, 128)[layout["swizzle"]],
        "fills_nan": fills_nan,
    }
    return [{**pointer(name, value.base), "map": tensor_map}, *extent]


def parameters(name: str, kind: Any, value: Any, layouts: Iterator[Any]) -> list[Any]:
    if isinstance(kind, tuple):
        return [p for i, k in enumerate(kind) for p in parameters(name, k, value[i], layouts)]
    if kind == "constexpr":
        return []
    if kind.startswith("tensordesc"):
        return descriptor(name, value, next(layouts, None))
    return [pointer(name, value) if kind.startswith("*") else scalar_bits(kind, value)]


def attribute(cubin: bytes, code: int) -> int:
    """The largest value that the section .nv.info gives any function for this attribute, or -1."""
    found = re.findall(re.escape(bytes([4, code, 8, 0])) + b"....(....)", cubin, re.DOTALL)
    return max((int.from_bytes(value, "little") for value in found), default=-1)


def with_users_lines(ptx: str, library: str) -> bytes:
    """Findings then name the user's files as commands do, and none of Triton's own."""
    pragmas = []

    def rename(found: re.Match[str]) -> str:
        number, path = found[1], found[2]
        if path.startswith(library):
            pragmas.append(f'\n.pragma "sim.library {number}";')
        is_here = os.path.abspath(path).startswith(os.getcwd() + os.sep)
        return f'.file {number} "{os.path.relpath(path) if is_here else path}"'

    return (re.sub(r'\.file\s+(\d+)\s+"([^"]*)"', rename, ptx) + "".join(pragmas)).encode()


class Driver:
    """What Triton asks of `triton.runtime.driver.active`, and of its `utils`."""

    def __init__(self, card: Card, device: Any) -> None:
        self.needs: dict[str, dict[str, int]] = {}  # of each build, by its hash
        self.triton: Any = importlib.import_module("triton")
        version = tuple(int(part) for part in re.findall(r"\d+", self.triton.__version__)[:2])
        if version < (3, 3):
            raise Unavailable(f"the simulator needs Triton 3.3 or later, not {version}")
        self.card, self.device, self.utils = card, device, self
        self.only_compiles = self.has_chosen = False
        self.triton.runtime.driver.set_active(self)
        self.replace_autotuning()

    def get_current_target(self) -> Any:
        target = importlib.import_module("triton.backends.compiler").GPUTarget
        return target("cuda", self.card.capability, 32)

    def get_current_device(self) -> int:
        return 0

    def get_current_stream(self, device: int = 0) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        return self.device.torch.device("cuda", 0)

    def get_device_interface(self) -> Any:
        return self.device.torch.cuda

    def get_device_properties(self, device: int) -> dict[str, int]:
        return {
            "max_shared_mem": self.card.shared_bytes,
            "max_num_regs": 65536,
            "multiprocessor_count": self.card.multiprocessors,
            "warpSize": 32,
        }

    def load_binary(self, name: str, binary: bytes, shared: int, device: int) -> tuple[Any, ...]:
        """The module, the function, its registers and spills, and the most threads of a group."""
        loaded = (name, name, USUAL_REGISTERS, 0, 1024)
        return loaded[:4] if self.triton.__version__.startswith("3.3") else loaded

    def get_benchmarker(self) -> Callable[..., list[float]]:
        return self.try_config

    def try_config(self, launch: Callable[[], None], **_: Any) -> list[float]:
        """The first configuration that fits the card wins, and those after it are not compiled."""
        if self.has_chosen:
            return [math.inf] * 3
        self.only_compiles = True
        try:
            launch()
        finally:
            self.only_compiles = False
        self.has_chosen = True
        return [1.0] * 3

    def replace_autotuning(self) -> None:
        """A card may choose any configuration, so each key starts at another of them."""
        tuner = self.triton.runtime.autotuner.Autotuner
        prune = tuner.prune_configs

        def rotate(own: Any, keywords: dict[str, Any]) -> list[Any]:
            configs, given = list(prune(own, keywords)), {**own.nargs, **keywords}
            key = [getattr(given.get(name), "dtype", given.get(name)) for name in own.keys]
            first = zlib.crc32(repr(key).encode()) % len(configs)
            own.do_bench, own.cache_results, self.has_chosen = self.try_config, False, False
            return configs[first:] + configs[:first]

        tuner.prune_configs = rotate

    def launcher_cls(self, source: Any, metadata: Any) -> Callable[..., None]:
        cache = importlib.import_module("triton.runtime.cache").get_cache_manager(metadata.hash)
        listed = os.listdir(cache.cache_dir)
        with open(cache.get_file(next(n for n in listed if n.endswith(".ptx")))) as file:
            ptx = with_users_lines(file.read(), os.path.dirname(self.triton.__file__) + os.sep)
        with open(cache.get_file(next(n for n in listed if n.endswith(".cubin"))), "rb") as binary:
            cubin = binary.read()
        self.needs[metadata.hash] = {
            "registers": attribute(cubin, REGISTER_COUNT),
            "spill_bytes": attribute(cubin, FRAME_SIZE),
        }

        def launch(*words: Any) -> None:
            grid, values = [int(size) for size in words[:3]], words[9:]
            if any(size > MOST_GROUPS[axis] for axis, size in enumerate(grid)):
                raise RuntimeError(f"the grid {grid} is beyond a card's limits, {MOST_GROUPS}")
            if min(grid) > 0 and not self.only_compiles:
                self.submit(ptx, source.signature, metadata, grid, values)

        return launch

    def submit(self, ptx: bytes, signature: Any, metadata: Any, grid: Any, values: Any) -> None:
        torch, layouts = self.device.torch, iter(getattr(metadata, "tensordesc_meta", None) or [])
        args = []
        for i, (name, kind) in enumerate(signature.items()):
            args += parameters(name, kind, values[i], layouts)
        groups = [grid[0] * metadata.num_ctas, *grid[1:]]
        scratch = torch.zeros(math.prod(groups) * metadata.global_scratch_size, dtype=torch.uint8)
        request = {
            "name": metadata.name,
            "groups": groups,
            "threads": 32 * metadata.num_warps,
            "shared": metadata.shared,
            "args": [*args, pointer("Triton's scratch", scratch), 0],  # and its profiler's
            **self.needs[metadata.hash],
        }
        if not self.device.stream:
            raise Unavailable("it launches a kernel while it is imported")
        submit = SUBMIT(ctypes.c_void_p.from_address(self.device.stream).value or 0)
        if not submit(ptx, json.dumps(request).encode()):
            raise Halted("the simulator has ended the call")
