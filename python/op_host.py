"""Runs a user's op for tlbench. harness/load/python_op.c is the other end.

The first line on the socket describes the op. Each request then names a function of the file, and
its tensors lie end to end as float64 in the shared memory.
"""

from __future__ import annotations

import ctypes
import difflib
import importlib
import inspect
import json
import math
import mmap
import os
import re
import signal
import sys
import traceback
import types
from collections.abc import Iterable
from typing import Any

SOCKET, MEMORY = 3, 4
SET_PARENT_DEATH_SIGNAL = 1
FUNCTIONS = ("reference", "scale", "adjust")
TEXT_KEYS = ("name", "summary", "require", "flops", "bytes", "terms")
MAP_KEYS = ("inputs", "outputs", "sizes", "options", "derived", "ranges", "example")
LIST_KEYS = ("dtypes", "weights", "optional", "patterns", "advisory_patterns")
TOLERANCE_KEYS = ("tolerance", "half_tolerance")
KEYS = TEXT_KEYS + MAP_KEYS + LIST_KEYS + TOLERANCE_KEYS + ("edge_cases", "roundoffs")


class Mistake(Exception):
    """Something wrong with the file that needs no traceback."""


def check_names(what: str, names: Iterable[Any], valid: Iterable[str]) -> None:
    known = list(valid)
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(str(name), known, 1)
            hint = f"did you mean '{near[0]}'?" if near else "there are " + ", ".join(known)
            raise Mistake(f"{what} '{name}' is unknown; {hint}")


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def words(value: Any) -> list[str]:
    return [word.strip() for item in as_list(value) for word in str(item).split(",")]


def expression(value: Any) -> str:
    return str(int(value) if isinstance(value, bool) else value)


def as_map(what: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Mistake(f"{what} must be a dict, not {type(value).__name__}")
    return value


def assignments(what: str, values: Any) -> str:
    return ", ".join(f"{name} = {expression(v)}" for name, v in as_map(what, values).items())


def describe_tensor(name: str, shape: Any, weights: list[str]) -> dict[str, Any]:
    text = ", ".join(map(str, as_list(shape)))
    typed = re.fullmatch(r"\s*(\w*)\s*\[(.*)\]\s*", text)
    dtype, dims = typed.groups() if typed else ("", text)
    return {"name": name, "shape": dims, "dtype": dtype or None, "weight": name in weights}


def describe_params(op: dict[str, Any], shapes: list[str]) -> list[dict[str, Any]]:
    sizes, options, derived = (op.get(key, {}) for key in ("sizes", "options", "derived"))
    used = re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", " , ".join(shapes))
    params: list[dict[str, Any]] = []
    for name in dict.fromkeys([*sizes, *(n for n in used if n not in {**options, **derived})]):
        tried = ", ".join(words(sizes[name])) if name in sizes else None
        params.append({"name": name, "kind": "size", "model_sizes": tried})
    for name, given in options.items():
        values = as_list(given)
        if not values:
            raise Mistake(f"the option {name} has no default")
        params.append(
            {
                "name": name,
                "kind": "real" if any(isinstance(v, float) for v in values) else "option",
                "value": expression(values[0]),
                "trials": "; ".join(f"{name} = {expression(v)}" for v in values[1:]),
            }
        )
    for name, value in derived.items():
        params.append({"name": name, "kind": "derived", "value": expression(value)})
    return params


def describe_range(name: str, ends: Any) -> dict[str, str]:
    if len(as_list(ends)) != 2:
        raise Mistake(f"the range of {name} must be a pair, (low, high)")
    return {"input": name, "low": expression(ends[0]), "high": expression(ends[1])}


def describe_tolerance(what: str, given: Any) -> dict[str, float]:
    limits = {"error": 1e-5, "correlation": 0.9999}
    check_names(f"{what}'s key", as_map(what, given), limits)
    return {name: float(given.get(name, usual)) for name, usual in limits.items()}


def describe_tolerances(op: dict[str, Any]) -> dict[str, Any]:
    """Within `tolerance`, an output's name gives that output a tolerance of its own."""
    given = as_map("tolerance", op.get("tolerance", {}))
    own = {name: value for name, value in given.items() if isinstance(value, dict)}
    check_names("the output", own, op.get("outputs", {}))
    out: dict[str, Any] = {
        "output_tolerances": {
            name: describe_tolerance(f"the tolerance of {name}", own[name]) for name in own
        }
    }
    for key in op.keys() & TOLERANCE_KEYS:
        shared = {
            k: v for k, v in as_map(key, op[key]).items() if op[key] is not given or k not in own
        }
        out[key] = describe_tolerance(key, shared)
    return out


def describe(module: types.ModuleType, path: str) -> dict[str, Any]:
    if not hasattr(module, "OP") or not callable(getattr(module, "reference", None)):
        raise Mistake("an op's file needs a dict called OP and a function called reference")
    op = as_map("OP", module.OP)
    check_names("OP's key", op, KEYS)
    for key in MAP_KEYS:
        as_map(f"OP['{key}']", op.get(key, {}))
    out: dict[str, Any] = {"name": re.sub(r"\W", "_", os.path.basename(path)[: -len(".py")])}
    out.update({key: expression(op[key]) for key in TEXT_KEYS if key in op})
    out.update({key: words(op[key]) if op.get(key) else [] for key in LIST_KEYS})
    out["dtypes"] = ", ".join(out["dtypes"]) or None
    check_names("the input", out["weights"], op.get("inputs", {}))
    for key in ("inputs", "outputs"):
        tensors = op.get(key, {}).items()
        out[key] = [describe_tensor(name, shape, out["weights"]) for name, shape in tensors]
    check_names("the output", out["optional"], op.get("outputs", {}))
    for tensor in out["outputs"]:
        tensor["optional"] = tensor["name"] in out["optional"]
    out["params"] = describe_params(op, [t["shape"] for t in out["inputs"] + out["outputs"]])
    out["ranges"] = [describe_range(*item) for item in op.get("ranges", {}).items()]
    out["example"] = assignments("example", op.get("example", {})) or None
    edges = as_list(op.get("edge_cases", []))
    out["edge_cases"] = "; ".join(assignments("an edge case", edge) for edge in edges)
    out["roundoffs"] = float(op.get("roundoffs", 0))
    out.update(describe_tolerances(op))
    offered = [item["name"] for item in out["inputs"] + out["params"]] + ["dtype"]
    for name in FUNCTIONS:
        out[name] = callable(getattr(module, name, None))
        taken = inspect.signature(getattr(module, name)).parameters if out[name] else None
        needed = [p.name for p in taken.values() if is_needed(p)] if taken else []
        check_names(f"{name}()'s argument", needed, offered)
    return out


def is_needed(parameter: inspect.Parameter) -> bool:
    variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    return parameter.default is parameter.empty and not variadic


def imports_torch(module: types.ModuleType) -> bool:
    modules = [value for value in vars(module).values() if isinstance(value, types.ModuleType)]
    return any(value.__name__.split(".")[0] == "torch" for value in modules)


class Server:
    def __init__(self, module: types.ModuleType) -> None:
        self.module = module
        self.np: Any = importlib.import_module("numpy")
        self.np.seterr(all="ignore")  # hard inputs overflow on purpose
        self.torch: Any = sys.modules["torch"] if imports_torch(module) else None
        if self.torch:
            self.torch.set_default_dtype(self.torch.float64)
            self.torch.set_grad_enabled(False)
        self.memory = self.np.empty(0)
        self.parameters = {
            name: inspect.signature(getattr(module, name)).parameters
            for name in FUNCTIONS
            if callable(getattr(module, name, None))
        }

    def lay_out(self, tensors: list[dict[str, Any]]) -> None:
        size = os.fstat(MEMORY).st_size
        if size != self.memory.nbytes:
            self.memory = self.np.frombuffer(mmap.mmap(MEMORY, size), self.np.float64)
        start = 0
        for tensor in tensors:
            end = start + math.prod(tensor["shape"])
            tensor["array"] = self.memory[start:end].reshape(tensor["shape"])
            start = end

    def argument(self, tensor: dict[str, Any]) -> Any:
        array = tensor["array"] if tensor["is_float"] else tensor["array"].astype(self.np.int64)
        return self.torch.from_numpy(array) if self.torch else array

    def store(self, function: str, tensor: dict[str, Any], value: Any) -> None:
        name, shape = tensor["name"], tuple(tensor["shape"])
        narrow = re.search(r"b?float(8|16|32)", str(getattr(value, "dtype", "")))
        if narrow and function == "reference" and tensor["is_float"]:
            raise Mistake(f"gave {name} as {narrow[0]}; a reference must compute in float64")
        if hasattr(value, "detach"):
            value = value.detach().cpu().double().numpy()
        array = self.np.asarray(value)
        if array.dtype.kind not in "fiub":
            kind = getattr(value, "dtype", type(value).__name__)
            raise Mistake(f"gave {name} as {kind}, not as an array of real numbers")
        fits = [n for n in array.shape if n != 1] == [n for n in shape if n != 1]
        if not fits and function != "scale":
            raise Mistake(f"gave {name} the shape {array.shape}, where the op says {shape}")
        tensor["array"][...] = array.reshape(shape) if fits else array

    def answer(self, request: dict[str, Any]) -> None:
        function, tensors = request["function"], request["tensors"]
        self.lay_out(tensors)
        inputs = {t["name"]: self.argument(t) for t in tensors if t["is_input"]}
        taken = self.parameters[function]
        takes_all = any(p.kind is p.VAR_KEYWORD for p in taken.values())
        offered = {**inputs, **request["params"]}
        given = {name: value for name, value in offered.items() if takes_all or name in taken}
        returned = getattr(self.module, function)(**given)

        targets = {t["name"]: t for t in tensors if t["is_input"] == (function == "adjust")}
        if function == "adjust":
            returned = as_map("what adjust() returns", returned)
        elif not isinstance(returned, dict):
            several = isinstance(returned, tuple) or (type(returned) is list and len(targets) > 1)
            values = returned if several else (returned,)
            if len(values) != len(targets):
                raise Mistake(f"returned {len(values)} values, not {', '.join(targets)}")
            returned = {name: values[i] for i, name in enumerate(targets)}
        check_names("returned a dict whose key", returned, targets)
        if function == "adjust":  # one input may be a view of another that is written first
            returned = {name: value + 0 for name, value in returned.items()}
        for name, tensor in targets.items():
            if returned.get(name) is not None:
                self.store(function, tensor, returned[name])
            elif function == "reference":
                raise Mistake(f"returned nothing for {name}")
            elif function == "scale":
                tensor["array"][...] = 0


def load(path: str) -> types.ModuleType:
    module = types.ModuleType("tlbench_op")
    module.__file__ = path
    sys.modules[module.__name__] = module
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    with open(path, "rb") as file:
        exec(compile(file.read(), path, "exec", dont_inherit=True), vars(module))
    return module


def explain(error: BaseException, path: str) -> str:
    """Prints the traceback without this file's frames, and gives one line."""
    if isinstance(error, Mistake):
        return str(error)
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals is globals():
        trace = trace.tb_next
    traceback.print_exception(type(error), error, trace)
    lines = [frame.lineno for frame in traceback.extract_tb(trace) if frame.filename == path]
    place = f" at line {lines[-1]}" if lines else ""
    summary = f"raised {type(error).__name__}{place}: {' '.join(str(error).split())}"
    if isinstance(error, ModuleNotFoundError):
        return f"{summary}; the interpreter is {sys.executable}, and TLBENCH_PYTHON names another"
    return summary


def main(path: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # tlbench decides how a run ends
    ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    os.set_inheritable(SOCKET, False)
    with open(SOCKET, "wb", closefd=False) as out, open(SOCKET, "rb", closefd=False) as requests:

        def send(answer: dict[str, Any]) -> None:
            sys.stdout.flush()
            out.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace") + b"\n")
            out.flush()

        try:
            module = load(path)
            description = describe(module, path)
            server = Server(module)
        except BaseException as error:
            send({"error": explain(error, path)})
            return
        send(description)
        for line in requests:
            try:
                server.answer(json.loads(line))
            except BaseException as error:
                send({"error": explain(error, path)})
            else:
                send({})


if __name__ == "__main__":
    exec(sys.argv.pop(), {"__name__": "tlbench_fresh_imports"})
    main(sys.argv[1])
    os._exit(0)
