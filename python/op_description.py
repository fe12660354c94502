"""From an op's file to the description that harness/load/python_definition.c reads."""

from __future__ import annotations

import inspect
import os
import re
import types
from typing import Any

from op_mistakes import Mistake, as_map, check_names

FUNCTIONS = ("reference", "scale", "adjust", "verify", "unused", "flops", "bytes")
TEXT_KEYS = ("name", "summary", "require", "flops", "bytes", "terms")
MAP_KEYS = ("inputs", "outputs", "sizes", "options", "derived", "ranges", "structure", "example")
LIST_KEYS = ("dtypes", "weights", "optional", "ties", "patterns", "advisory_patterns")
TOLERANCE_KEYS = ("tolerance", "half_tolerance")
BACKWARD_KEYS = ("gradients", "saved")
KEYS = (
    TEXT_KEYS + MAP_KEYS + LIST_KEYS + TOLERANCE_KEYS + BACKWARD_KEYS + ("edge_cases", "roundoffs")
)


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, (list, tuple)) else [value]


def words(value: Any) -> list[str]:
    return [word.strip() for item in as_list(value) for word in str(item).split(",")]


def names_in(op: dict[str, Any], key: str) -> list[str]:
    return words(op[key]) if op.get(key) else []


def expression(value: Any) -> str:
    if isinstance(value, int) and abs(value) >= 2**63:  # an end of a 64-bit type's range
        return str(float(value))
    return str(int(value) if isinstance(value, bool) else value)


def assignments(what: str, values: Any) -> str:
    return ", ".join(f"{name} = {expression(v)}" for name, v in as_map(what, values).items())


def split_shape(shape: Any) -> tuple[str, str]:
    """The type and the dimensions of "i32[rows, k]"; the type is "" where none is named."""
    text = ", ".join(map(str, as_list(shape)))
    typed = re.fullmatch(r"\s*(\w*)\s*\[(.*)\]\s*", text)
    return (typed[1], typed[2]) if typed else ("", text)


def describe_tensor(name: str, shape: Any, op: dict[str, Any]) -> dict[str, Any]:
    dtype, dims = split_shape(shape)
    structure = op.get("structure", {}).get(name)
    return {
        "name": name,
        "shape": dims,
        "dtype": dtype or None,
        "weight": name in names_in(op, "weights"),
        "optional": name in names_in(op, "optional"),
        "ties": name in names_in(op, "ties"),
        "structure": None if structure is None else str(structure),
    }


def describe_params(op: dict[str, Any], shapes: list[str]) -> list[dict[str, Any]]:
    sizes, options, derived = (op.get(key, {}) for key in ("sizes", "options", "derived"))
    used = re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", " , ".join(shapes))
    for name, structure in op.get("structure", {}).items():
        inside = str(structure).partition("(")[2] if name in op.get("inputs", {}) else ""
        found = re.findall(r"\b[A-Za-z_]\w*\b(?!\s*\()", inside)
        used += [word for word in found if word not in op["inputs"]]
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


def read_op(module: types.ModuleType) -> dict[str, Any]:
    """The file's dict OP, once its keys are checked."""
    if not hasattr(module, "OP") or not functions_of(module).keys() & {"reference", "verify"}:
        raise Mistake(
            "an op's file needs a dict called OP and a function called reference, or verify"
        )
    op = as_map("OP", module.OP)
    check_names("OP's key", op, KEYS)
    for key in MAP_KEYS:
        as_map(f"OP['{key}']", op.get(key, {}))
    check_names(
        "the input", [*names_in(op, "weights"), *op.get("structure", {})], op.get("inputs", {})
    )
    check_names(
        "the output", names_in(op, "ties") + names_in(op, "optional"), op.get("outputs", {})
    )
    return op


def functions_of(module: types.ModuleType) -> dict[str, Any]:
    found = {name: getattr(module, name, None) for name in FUNCTIONS}
    return {name: function for name, function in found.items() if callable(function)}


def name_of(path: str) -> str:
    return re.sub(r"\W", "_", os.path.basename(path)[: -len(".py")])


def check_arguments(functions: dict[str, Any], op: dict[str, Any], params: list[str]) -> None:
    inputs, outputs = list(op.get("inputs", {})), list(op.get("outputs", {}))
    earlier = [f"{name}_before" for name in outputs if name in inputs]
    further = {"adjust": ["rng"], "verify": outputs + earlier}
    for name, function in functions.items():
        needed = [p.name for p in inspect.signature(function).parameters.values() if is_needed(p)]
        check_names(
            f"{name}()'s argument", needed, [*inputs, *params, "dtype", *further.get(name, [])]
        )


def describe(op: dict[str, Any], functions: dict[str, Any], path: str) -> dict[str, Any]:
    out: dict[str, Any] = {"name": name_of(path), "functions": list(functions)}
    out.update({key: expression(op[key]) for key in TEXT_KEYS if key in op})
    out.update({key: names_in(op, key) for key in LIST_KEYS})
    out["dtypes"] = ", ".join(out["dtypes"]) or None
    for key in ("inputs", "outputs"):
        tensors = op.get(key, {}).items()
        out[key] = [describe_tensor(name, shape, op) for name, shape in tensors]
    out["params"] = describe_params(op, [t["shape"] for t in out["inputs"] + out["outputs"]])
    out["ranges"] = [describe_range(*item) for item in op.get("ranges", {}).items()]
    out["example"] = assignments("example", op.get("example", {})) or None
    edges = as_list(op.get("edge_cases", []))
    out["edge_cases"] = "; ".join(assignments("an edge case", edge) for edge in edges)
    out["roundoffs"] = float(op.get("roundoffs", 0))
    out.update(describe_tolerances(op))
    check_arguments(functions, op, [param["name"] for param in out["params"]])
    return out


def is_needed(parameter: inspect.Parameter) -> bool:
    variadic = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    return parameter.default is parameter.empty and not variadic
