"""Runs Python kernels inside a worker. backends/shared/host/python.c is the other end."""

import ast
import ctypes
import json
import linecache
import math
import os
import sys
import types
from collections.abc import Callable
from typing import Any

from kernel_arrays import open_device
from kernel_call import Call
from kernel_device import forget_gradients
from kernel_errors import Misconduct, Mistake, Unavailable, explain, is_not_implemented
from kernel_forms import open_kernel

# As in include/tlbench.h and python.c.
SKIP, MESSAGE_SIZE, LOG_BYTES = 0x534B4950, 512, 16384
RAISED, MISMATCH, MISCONDUCT = 0x52414953, 0x4D49534D, 0x43484541  # as in call.c
LOADED, LOAD_BROKEN, LOAD_UNAVAILABLE = range(3)

FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
LOAD = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, *[ctypes.c_void_p] * 3)


def write(address: int, size: int, words: str) -> None:
    data = words.encode(errors="replace")[: size - 1] + b"\0"
    ctypes.memmove(address, data, len(data))


def constant(text: str) -> Any:
    """The value of a macro: a number as C writes it, or else text."""
    special = {"(1.0f / 0.0f)": math.inf, "(-1.0f / 0.0f)": -math.inf, "(0.0f / 0.0f)": math.nan}
    for spelling in (text, text.strip("()").rstrip("f")):
        try:
            return ast.literal_eval(spelling)
        except (ValueError, SyntaxError):
            continue
    return special.get(text, text)


class Host:
    def __init__(self) -> None:
        self.device: Any = None
        self.path = ""  # of the kernel that ran last
        self.callbacks: list[Any] = []

    def run_file(self, request: dict[str, Any]) -> Any:
        path, text = request["path"], request["text"]
        names = {name: constant(value) for name, value in request["macros"].items()}
        names["TLBENCH_T"] = self.device.torch_dtype(request["dtype"])
        module = types.ModuleType(f"tlbench_kernel_{len(sys.modules)}")
        vars(module).update(names, __file__=path)
        sys.modules[module.__name__] = module
        if os.path.exists(path):
            sys.path[:0] = [os.path.dirname(os.path.abspath(path)), *request["folders"]]
        linecache.cache[path] = len(text), None, text.splitlines(True), path  # for Triton
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        vars(module).update(names)  # over the file's own defaults
        function = getattr(module, request["entry"], None)
        if not callable(function):
            raise Mistake(f"there is no function '{request['entry']}'")
        return function

    def guard(self, action: Callable[[], None], message: int) -> int:
        try:
            action()
        except BaseException as error:
            if is_not_implemented(error) or isinstance(error, Unavailable):
                write(message, MESSAGE_SIZE, " ".join(str(error).split()))
                return SKIP
            summary, trace = explain(error, self.path)
            print(trace, end="", file=sys.stderr)
            write(message, MESSAGE_SIZE, summary)
            if isinstance(error, Misconduct):
                return MISCONDUCT
            return MISMATCH if isinstance(error, Mistake) else RAISED
        return 0

    def caller(self, function: Any, path: str) -> Callable[[int], int]:
        def on_call(address: int) -> int:
            call = Call.from_address(address)
            self.path = path

            def action() -> None:
                args, outputs = self.device.arguments(call)
                try:
                    self.device.keep(function(*args), args, outputs)
                finally:
                    forget_gradients(args)

            code = self.guard(action, call.message)
            if code:
                self.device.returned.clear()
            return code

        return on_call

    def finish(self, message: int) -> int:
        return self.guard(self.device.deliver, message)

    def load(self, line: bytes, out: int, message: int, log: int) -> int:
        request = json.loads(line)
        try:
            self.device = self.device or open_device(request)
            function = open_kernel(request, self.device, self.run_file)
            self.callbacks.append(FUNCTION(self.caller(function, request["path"])))
        except ModuleNotFoundError as error:
            where = f"{sys.executable} has no module {error.name}"
            write(message, MESSAGE_SIZE, f"{where}; TLBENCH_PYTHON names another Python")
            return LOAD_UNAVAILABLE
        except BaseException as error:
            summary, trace = explain(error, request["path"])
            write(message, MESSAGE_SIZE, summary)
            write(log, LOG_BYTES, trace[-LOG_BYTES // 2 :])
            return LOAD_UNAVAILABLE if isinstance(error, Unavailable) else LOAD_BROKEN
        address = ctypes.cast(self.callbacks[-1], ctypes.c_void_p)
        ctypes.c_void_p.from_address(out).value = address.value
        return LOADED


HOST = Host()


def main(hooks: int) -> None:
    HOST.callbacks += [LOAD(HOST.load), FUNCTION(HOST.finish)]
    slots = (ctypes.c_void_p * 2).from_address(hooks)
    for i in range(2):
        slots[i] = ctypes.cast(HOST.callbacks[i], ctypes.c_void_p).value
