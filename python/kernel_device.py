"""PyTorch tensors over the worker's buffers, and the way back for those that a kernel returns.

A call's arguments are followed by a null and the op's outputs, which is where returned tensors go.
"""

import ctypes
import gc
import importlib
import importlib.util
import os
import types
from collections.abc import Callable
from typing import Any

from kernel_call import Arg, Call, Shape, Strides
from kernel_errors import Mistake, Unavailable

MOST_REMEMBERED = 512


def import_torch() -> Any:
    """conda links PyTorch's libraries into the package, from where they find the rest only through
    the python program's own search path. A worker lacks that, so it opens the real file first."""
    package = importlib.util.find_spec("torch")
    first = os.path.join(os.path.dirname(package.origin or "") if package else "", "lib")
    first = os.path.join(first, "libtorch_global_deps.so")
    gc.disable()  # the import makes many objects and no garbage
    try:
        if package and os.path.islink(first):
            ctypes.CDLL(os.path.realpath(first), os.RTLD_GLOBAL)
        return importlib.import_module("torch")
    except ModuleNotFoundError:
        raise
    except (OSError, ImportError) as error:
        raise Unavailable(f"PyTorch does not load: {error}") from None
    finally:
        gc.enable()


class Device:
    """The worker's one device, as PyTorch sees it."""

    def __init__(self, backend: str, index: int, dtypes: list[dict[str, Any]]) -> None:
        self.torch: Any = import_torch()
        self.dtypes = dtypes  # by their numbers in tlbench_dtype
        self.place = self.torch.device(f"cuda:{index}" if backend == "cuda" else "cpu")
        if backend == "cuda" and not self.torch.cuda.is_available():
            raise Unavailable(f"PyTorch {self.torch.__version__} cannot use CUDA here")
        self.ready = False
        self.stream = 0
        self.keeps_default_stream = False  # where an extension launches, unless it asks PyTorch
        self.remembered: dict[bytes, tuple[list[Any], list[Any]]] = {}
        self.returned: dict[int, tuple[int, int, Any]] = {}  # by output: address, bytes, tensor
        self.copy_bytes: Callable[[int, int, int], object] = ctypes.memmove

    def join(self, call: Call) -> None:
        self.stream = call.stream
        if self.place.type == "cuda":
            self.torch.cuda.set_device(self.place)
            if not self.keeps_default_stream:
                self.torch.cuda.set_stream(self.torch.cuda.ExternalStream(call.stream, self.place))
            copy, stream = ctypes.CDLL("libcuda.so.1").cuMemcpyDtoDAsync_v2, call.stream
            copy.argtypes = [ctypes.c_uint64, ctypes.c_uint64, ctypes.c_size_t, ctypes.c_void_p]
            self.copy_bytes = lambda to, source, size: copy(to, source, size, stream)
        else:
            self.torch.set_num_threads(1 if call.backend == b"sim" else call.threads)
        self.ready = True

    def torch_dtype(self, number: int) -> Any:
        dtype = self.dtypes[number]
        found = getattr(self.torch, dtype["torch"] or "", None)
        if found is None:
            raise Unavailable(f"PyTorch {self.torch.__version__} has no {dtype['name']}")
        return found

    def wrap(self, arg: Arg, shape: Shape, strides: list[int]) -> Any:
        if shape.rank <= 0:
            is_real = self.dtypes[shape.dtype]["is_float"]
            return None if shape.rank else arg.real if is_real else arg.integer
        dtype, dims = self.torch_dtype(shape.dtype), shape.dims[: shape.rank]
        if self.dtypes[shape.dtype]["bits"] < 8:  # PyTorch counts the bytes, each of two elements
            dims[-1] = (dims[-1] + 1) // 2
            strides = [stride // 2 for stride in strides[: shape.rank - 1]] + [1]
        if 0 in dims:
            return self.torch.empty(dims, dtype=dtype, device=self.place)
        places = 1 + sum((dim - 1) * strides[d] for d, dim in enumerate(dims))
        size = places * self.torch.empty(0, dtype=dtype).element_size()
        if self.place.type == "cuda":
            layout = {
                "shape": (size,),
                "typestr": "|u1",
                "data": (arg.pointer, False),
                "version": 2,
            }
            memory = types.SimpleNamespace(__cuda_array_interface__=layout)
            raw = self.torch.as_tensor(memory, device=self.place)
        else:
            bytes_there = (ctypes.c_char * size).from_address(arg.pointer)
            raw = self.torch.frombuffer(bytes_there, dtype=self.torch.uint8)
        return raw.view(dtype).as_strided(dims, strides[: shape.rank]).detach()

    def arguments(self, call: Call) -> tuple[list[Any], list[Any]]:
        """The function's own, and the outputs. Wrapping is slow, so it is done once."""
        count = call.arg_count
        key = ctypes.string_at(call.args, 8 * count)
        key += ctypes.string_at(call.shapes, ctypes.sizeof(Shape) * count)
        key += ctypes.string_at(call.strides, ctypes.sizeof(Strides) * count)
        if key not in self.remembered:
            if not self.ready:
                self.join(call)
            if len(self.remembered) >= MOST_REMEMBERED:
                self.remembered.clear()
            args = (Arg * count).from_address(call.args)
            shapes = (Shape * count).from_address(call.shapes)
            strides = (Strides * count).from_address(call.strides)
            made: dict[int, Any] = {}  # an empty tensor has no address to be known by
            values = [self.wrap(args[i], shapes[i], list(strides[i])) for i in range(count)]
            for i in range(count):
                if shapes[i].rank > 0 and 0 in values[i].shape:
                    values[i] = made.setdefault(args[i].pointer, values[i])
            mark = max(i for i in range(count) if values[i] is None)
            self.remembered[key] = values[:mark], values[mark + 1 :]
        return self.remembered[key]

    def keep(self, value: Any, args: list[Any], outputs: list[Any]) -> None:
        """Notes where returned tensors belong: in all the outputs, or in those not passed."""
        values = list(value) if isinstance(value, (tuple, list)) else [value]
        passed = {arg.data_ptr() for arg in args if self.torch.is_tensor(arg)}
        missing = [
            output
            for output in outputs
            if not (
                output.data_ptr() in passed if output.numel() else any(output is a for a in args)
            )
        ]
        if not all(map(self.torch.is_tensor, values)):
            if missing:
                kind = type(value).__name__
                raise Mistake(f"it must take its outputs or return tensors, but it returned {kind}")
            return
        targets = outputs if len(values) == len(outputs) else missing
        if len(values) != len(targets):
            raise Mistake(f"it returned {len(values)} tensors for {len(outputs)} outputs")
        for i, output in enumerate(targets):
            self.accept(values[i], output, passed)

    def is_finished(self, value: Any, passed: set[int]) -> bool:
        """Whether a tensor's own memory holds its values in order, so that it leaves no work to do.
        A view, an alias of an input and a subclass that computes on demand all leave some."""
        return bool(
            type(value) is self.torch.Tensor
            and value.layout == self.torch.strided
            and value.is_contiguous()
            and not value.is_neg()
            and value.data_ptr()
            and value.data_ptr() - value.storage_offset() * value.element_size() not in passed
        )

    def accept(self, value: Any, output: Any, passed: set[int]) -> None:
        """Copies a returned tensor at once, and so on the clock, unless it is finished."""
        alike = value.shape == output.shape or long_axes(value) == long_axes(output)
        if not alike or value.dtype != output.dtype or value.device != output.device:
            gave, wanted = (f"{t.dtype} {list(t.shape)} on {t.device}" for t in (value, output))
            raise Mistake(f"it returned {gave} for an output of {wanted}")
        address = output.data_ptr()
        value = value.detach() if value.requires_grad else value
        self.returned.pop(address, None)
        if not output.numel():
            return
        if output.is_contiguous() and self.is_finished(value, passed):
            self.returned[address] = value.data_ptr(), value.numel() * value.element_size(), value
        elif value.data_ptr() != address:
            output.copy_(value.reshape(output.shape) if value.shape != output.shape else value)
        elif long_strides(value) != long_strides(output) or value.is_neg():
            output.copy_(value.clone().reshape(output.shape))

    def deliver(self) -> None:
        """Runs after the clock has stopped, so it moves bytes and calls nothing of PyTorch's."""
        returned, self.returned = self.returned, {}
        for address, (source, size, _) in returned.items():
            self.copy_bytes(address, source, size)


def forget_gradients(args: list[Any]) -> None:
    """The next call gets the same tensors, and must find no graph or gradient on them."""
    for i, arg in enumerate(args):
        if getattr(arg, "requires_grad", False):
            args[i] = arg.detach()


def long_axes(tensor: Any) -> list[int]:
    return [n for n in tensor.shape if n != 1]


def long_strides(tensor: Any) -> list[int]:
    return [tensor.stride(d) for d, n in enumerate(tensor.shape) if n != 1]
