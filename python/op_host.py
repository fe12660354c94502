"""Runs a user's op for tlbench. harness/load/python_op.c is the other end.

The first line on the socket describes the op. Each request then names a function of the file, and
its tensors lie end to end as float64 in the shared memory.
"""

from __future__ import annotations

import ctypes
import json
import os
import signal
import sys
import types
from typing import Any

from op_backward import backward_of
from op_calls import Caller
from op_description import describe, functions_of, name_of, read_op
from op_mistakes import Mistake, explain
from problem_op import open_problem

SOCKET = 3
SET_PARENT_DEATH_SIGNAL = 1


def load(path: str) -> types.ModuleType:
    module = types.ModuleType("tlbench_op")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module


def imports_torch(module: types.ModuleType) -> bool:
    modules = [value for value in vars(module).values() if isinstance(value, types.ModuleType)]
    return any(value.__name__.split(".")[0] == "torch" for value in modules)


def open_op(path: str, part: str) -> tuple[dict[str, Any], Caller]:
    """`part` is what follows the file's name, after a #."""
    if part.startswith("problem="):
        return open_problem(path, part.partition("=")[2])
    module = load(path)
    op, functions = read_op(module), functions_of(module)
    torch = sys.modules["torch"] if imports_torch(module) else None
    description = describe(op, functions, path)
    if part == "backward":
        op, functions = backward_of({"name": name_of(path), **op}, functions, torch)
        description = describe(op, functions, path)
    elif part:
        raise Mistake(f"a Python file holds one op and its #backward, so leave out #{part}")
    return {**description, "uses_torch": bool(torch)}, Caller(functions, torch)


def main(path: str, part: str) -> None:
    sys.argv[1:] = [path]
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # tlbench decides how a run ends
    ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    os.set_inheritable(SOCKET, False)
    with open(SOCKET, "wb", closefd=False) as out, open(SOCKET, "rb", closefd=False) as requests:

        def send(answer: dict[str, Any]) -> None:
            sys.stdout.flush()
            out.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace") + b"\n")
            out.flush()

        try:
            description, caller = open_op(path, part)
        except BaseException as error:
            send({"error": explain(error, path)})
            os._exit(0)
        send(description)
        for request in map(json.loads, requests):
            try:
                answer = caller.answer(request)
            except BaseException as error:
                answer = {"error": explain(error, path, request["quiet"])}
            send(answer)
    os._exit(0)
