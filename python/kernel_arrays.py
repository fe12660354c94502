"""Arrays of NumPy, CuPy or JAX over the worker's buffers, for a kernel that takes no tensors.

The macro TLBENCH_ARRAYS names the library. PyTorch is then not needed.
"""

import ctypes
import importlib
import math
import os
import types
from typing import Any

from kernel_call import Arg, Call, Shape
from kernel_device import Device, long_axes
from kernel_errors import Mistake, Unavailable


class NumpyDevice(Device):
    LIBRARY = "numpy"
    BACKENDS: tuple[str, ...] = ("cpu",)

    def __init__(self, backend: str, index: int, dtypes: list[dict[str, Any]]) -> None:
        if backend not in self.BACKENDS:
            raise Unavailable(f"{self.LIBRARY} has no arrays on {backend}")
        self.np: Any = importlib.import_module("numpy")
        self.np.seterr(all="ignore")  # hard inputs overflow on purpose
        self.library: Any = importlib.import_module(self.LIBRARY)
        self.backend, self.index, self.dtypes = backend, index, dtypes
        self.ready, self.stream = False, 0
        self.remembered, self.returned = {}, {}
        self.copy_bytes = ctypes.memmove

    def join(self, call: Call) -> None:
        self.ready, self.stream = True, call.stream
        if self.backend == "cuda":
            self.driver = ctypes.CDLL("libcuda.so.1")
            copy = self.driver.cuMemcpyDtoDAsync_v2
            copy.argtypes = [ctypes.c_uint64, ctypes.c_uint64, ctypes.c_size_t, ctypes.c_void_p]
            self.copy_bytes = lambda to, source, size: copy(to, source, size, self.stream)

    def torch_dtype(self, number: int) -> Any:
        name = self.dtypes[number]["torch"] or ""
        try:
            if name in self.np.sctypeDict:
                return self.np.dtype(name)
            return self.np.dtype(getattr(importlib.import_module("ml_dtypes"), name))
        except (ImportError, AttributeError):
            wanted = self.dtypes[number]["name"]
            raise Unavailable(f"NumPy has no {wanted}, nor is there ml_dtypes with one") from None

    def wrap(self, arg: Arg, shape: Shape, strides: list[int]) -> Any:
        if shape.rank <= 0:
            return super().wrap(arg, shape, strides)
        if self.dtypes[shape.dtype]["bits"] < 8:
            raise Unavailable(f"{self.LIBRARY} has no packed elements of 4 bits")
        dtype, dims = self.torch_dtype(shape.dtype), tuple(shape.dims[: shape.rank])
        steps = tuple(stride * dtype.itemsize for stride in strides[: shape.rank])
        size = dtype.itemsize + sum((dim - 1) * steps[d] for d, dim in enumerate(dims))
        return self.view(arg.pointer or 0, size if all(dims) else 0, dims, dtype, steps)

    def view(self, address: int, size: int, dims: Any, dtype: Any, steps: Any) -> Any:
        if not size:
            return self.np.empty(dims, dtype)
        return self.np.ndarray(dims, dtype, (ctypes.c_char * size).from_address(address), 0, steps)

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def is_array(self, value: Any) -> bool:
        return isinstance(value, (self.library.ndarray, self.np.generic))

    def not_passed(self, args: list[Any], outputs: list[Any]) -> list[Any]:
        passed = {self.address(arg) for arg in args if self.is_array(arg)}
        return [output for output in outputs if self.address(output) not in passed]

    def keep(self, value: Any, args: list[Any], outputs: list[Any]) -> None:
        values = list(value) if isinstance(value, (tuple, list)) else [value]
        missing = self.not_passed(args, outputs)
        if not all(map(self.is_array, values)):
            if missing:
                kind = type(value).__name__
                raise Mistake(f"it must take its outputs or return arrays, but it returned {kind}")
            return
        targets = outputs if len(values) == len(outputs) else missing
        if len(values) != len(targets):
            raise Mistake(f"it returned {len(values)} arrays for {len(outputs)} outputs")
        for i, output in enumerate(targets):
            if long_axes(values[i]) != long_axes(output) or values[i].dtype != output.dtype:
                gave, wanted = (f"{a.dtype} {list(a.shape)}" for a in (values[i], output))
                raise Mistake(f"it returned {gave} for an output of {wanted}")
            if math.prod(output.shape):
                self.store(values[i], output)

    def store(self, value: Any, output: Any) -> None:
        """Only an array that owns its memory, in order, is copied after the clock has stopped."""
        is_plain = type(value) is self.library.ndarray and value.flags.owndata
        if is_plain and value.flags.c_contiguous and output.flags.c_contiguous:
            self.returned[self.address(output)] = self.address(value), value.nbytes, value
        else:
            output[...] = value.reshape(output.shape)


class CupyDevice(NumpyDevice):
    LIBRARY = "cupy"
    BACKENDS = ("cuda",)

    def join(self, call: Call) -> None:
        super().join(call)
        self.library.cuda.Device(self.index).use()
        self.current = self.library.cuda.ExternalStream(call.stream).use()

    def view(self, address: int, size: int, dims: Any, dtype: Any, steps: Any) -> Any:
        cuda = self.library.cuda
        if not size:
            return self.library.empty(dims, dtype)
        memory = cuda.MemoryPointer(cuda.UnownedMemory(address, size, None, self.index), 0)
        return self.library.ndarray(dims, dtype, memory, steps)

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def is_array(self, value: Any) -> bool:
        return isinstance(value, self.library.ndarray)


class JaxDevice(NumpyDevice):
    """Its arrays never change, so each call gets new ones, and must return all of its outputs."""

    LIBRARY = "jax.numpy"
    BACKENDS = ("cpu", "cuda")

    def __init__(self, backend: str, index: int, dtypes: list[dict[str, Any]]) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        super().__init__(backend, index, dtypes)
        self.jax: Any = importlib.import_module("jax")
        self.jax.config.update("jax_platforms", backend)
        try:
            self.jax.config.update("jax_default_device", self.jax.devices()[index])
        except (RuntimeError, AssertionError) as error:
            raise Unavailable(f"JAX cannot use {backend} here: {error}") from None

    def view(self, address: int, size: int, dims: Any, dtype: Any, steps: Any) -> Any:
        long = [step for d, step in enumerate(steps) if dims[d] > 1]
        if size and (size != math.prod(dims) * dtype.itemsize or long != sorted(long)[::-1]):
            raise Unavailable("JAX has no arrays with strides")
        if dtype.itemsize == 8:
            self.jax.config.update("jax_enable_x64", True)
        return types.SimpleNamespace(address=address, size=size, shape=dims, dtype=dtype)

    def array(self, view: Any) -> Any:
        if self.backend == "cpu" or not view.size:
            on_host = super().view(view.address, view.size, view.shape, view.dtype, None)
            return self.library.asarray(on_host)
        typestr = view.dtype.str if view.dtype.kind != "V" else f"<u{view.dtype.itemsize}"
        layout = {"shape": view.shape, "typestr": typestr, "version": 2}
        layout["data"] = view.address, False
        memory = type("Memory", (), {"__cuda_array_interface__": layout})()
        return self.library.asarray(memory).view(view.dtype)

    def arguments(self, call: Call) -> tuple[list[Any], list[Any]]:
        views, outputs = super().arguments(call)
        if self.backend == "cuda":  # JAX works on streams of its own
            self.driver.cuStreamSynchronize(ctypes.c_void_p(self.stream))
        return [self.array(v) if hasattr(v, "address") else v for v in views], outputs

    def not_passed(self, args: list[Any], outputs: list[Any]) -> list[Any]:
        return outputs

    def is_array(self, value: Any) -> bool:
        return isinstance(value, self.library.ndarray)

    def store(self, value: Any, output: Any) -> None:
        source = value.block_until_ready().unsafe_buffer_pointer()
        self.returned[output.address] = source, output.size, value


DEVICES = {"torch": Device, "numpy": NumpyDevice, "cupy": CupyDevice, "jax": JaxDevice}


def open_device(request: dict[str, Any]) -> Device:
    arrays = request["macros"].get("TLBENCH_ARRAYS", "torch")
    if arrays not in DEVICES:
        raise Mistake(f"TLBENCH_ARRAYS is '{arrays}', which is none of {', '.join(DEVICES)}")
    return DEVICES[arrays](request["backend"], request["device"], request["dtypes"])
