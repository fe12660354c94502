"""A definition of FlashInfer-Bench or SOL-ExecBench as an op."""

from __future__ import annotations

import inspect
import os
import re
from typing import Any

from op_mistakes import Mistake, check_names
from problem_files import read_text, run_reference
from problem_modes import drawing_from, widened
from problem_signature import (
    DTYPES,
    Names,
    Problem,
    Slot,
    arguments,
    python_scalar,
    real_trials,
    results,
)
from problem_workloads import member, parse_json, read_workloads, usual_place

CASE_TYPES = ("bfloat16", "float16", "float32", "float64")  # the first that an input has
NAME = re.compile(r"\b[A-Za-z_]\w*")
# What FlashInfer's index tensors hold: the axis that bounds them, and their structure.
INDICES = {
    "kv_indices": ("num_pages", "lengths(0, {} - 1)"),
    "kv_last_page_len": ("page_size", "lengths(1, {})"),
    "positions": ("max_seq_len", "lengths(0, {} - 1)"),
    "state_batch_indices": ("state_cache_size", "distinct(0, {} - 1)"),
    "initial_state_indices": ("pool_size", "distinct(0, {} - 1)"),
}
RANDOM_INTEGERS = (-1024, 1023)  # as both benchmarks draw them
ANY_INTEGER = {"int16": 2**15, "int32": 2**31, "int64": 2**52}


def read_definition(path: str) -> dict[str, Any]:
    found: dict[str, Any] = parse_json(read_text(path), "it")
    for key, kind in {"axes": dict, "inputs": dict, "outputs": dict, "reference": str}.items():
        member("the definition", found, key, kind)
    member("the definition", found, "name", str)
    for name, axis in found["axes"].items():
        what = f"the axis {name}"
        check_names(f"{what}'s type", [member(what, axis, "type", str)], ("const", "var", "expr"))
        if axis["type"] != "var":
            member(
                what, axis, *(("value", int) if axis["type"] == "const" else ("expression", str))
            )
    for name, tensor in [*found["inputs"].items(), *found["outputs"].items()]:
        member(f"the tensor {name}", tensor, "dtype", str)
        dims = (
            member(f"the tensor {name}", tensor, "shape", (type(None), list))
            if "shape" in tensor
            else None
        )
        check_names(
            f"{name}'s axis", [d for d in dims or [] if not str(d).isdigit()], found["axes"]
        )
    return found


class Definition:
    def __init__(self, torch: Any, path: str, workloads: str) -> None:
        self.torch, self.given = torch, read_definition(path)
        workloads = workloads or usual_place(path)
        self.workloads = read_workloads(workloads, self.given) if workloads else []
        os.environ["TRITON_INTERPRET"] = "1"  # a reference in Triton then runs on the host too
        self.module = run_reference(self.given, path)
        self.custom = self.given.get("custom_inputs_entrypoint")
        for function in filter(None, ["run", self.custom]):
            if not callable(getattr(self.module, function, None)):
                raise Mistake(f"its reference has no function '{function}'")
        self.names = Names()
        self.axes = {axis: self.names.take(axis) for axis in self.given["axes"]}
        kinds = [t["dtype"] for t in self.given["inputs"].values() if t.get("shape") is not None]
        self.dtype = next((kind for kind in CASE_TYPES if kind in kinds), "float32")
        self.inputs = {n: self.slot(n, self.given["inputs"][n], True) for n in self.input_order()}
        self.outputs = [self.slot(n, t, False) for n, t in self.given["outputs"].items()]
        self.op: dict[str, Any] = {"derived": {}, "structure": {}, "ranges": {}, "options": {}}
        self.require: list[str] = []

    def input_order(self) -> list[str]:
        """The reference's, if it has their names: a program that saves JSON may sort its keys."""
        taken, names = list(inspect.signature(self.module.run).parameters), [*self.given["inputs"]]
        return taken if sorted(taken) == sorted(names) else names

    def slot(self, name: str, tensor: dict[str, Any], is_input: bool) -> Slot:
        if is_input and tensor.get("shape") is None:
            return Slot(self.names.take(name), "scalar", tensor["dtype"])
        dims = tuple(self.axes.get(dim, str(dim)) for dim in tensor.get("shape") or [])
        dtype = "" if tensor["dtype"] == self.dtype else tensor["dtype"]
        return Slot(self.names.take(name), "tensor", dtype, dims)

    def expression(self, text: str) -> str:
        return NAME.sub(lambda found: self.axes.get(found[0], found[0]), text).replace("//", "/")

    def read_constraint(self, text: str) -> None:
        """Those on the shapes of tensors hold anyway."""
        left, _, right = (side.strip() for side in text.partition("=="))
        is_size = self.given["axes"].get(left, {}).get("type") == "var"
        ends = re.fullmatch(r"(\w+)\[-1\](\.item\(\))?", right)
        if is_size and ends and ends[1] in self.inputs:
            self.op["structure"][self.inputs[ends[1]].name] = f"offsets({self.axes[left]})"
        elif not set(NAME.findall(text)) <= set(self.axes) or "**" in text:
            return
        elif is_size and self.axes[left] not in self.op["derived"]:
            self.op["derived"][self.axes[left]] = self.expression(right)
        else:
            self.require.append(f"({self.expression(text)})")

    def read_axes(self) -> None:
        for axis, spec in self.given["axes"].items():
            if spec["type"] == "const":
                self.op["derived"][self.axes[axis]] = spec["value"]
        for text in self.given.get("constraints") or []:
            self.read_constraint(str(text))
        for axis, spec in self.given["axes"].items():
            if spec["type"] == "expr":
                self.op["derived"][self.axes[axis]] = self.expression(spec["expression"])
        self.op["sizes"] = {
            name: max([max(w.axes[axis], 1) for w in self.workloads] or [1024])
            for axis, name in self.axes.items()
            if name not in self.op["derived"]
        }

    def read_scalar(self, name: str, slot: Slot) -> None:
        values = [w.scalars[name] for w in self.workloads if name in w.scalars]
        if "float" in slot.dtype:
            values = real_trials(values or [0.125])
        elif not values:
            raise Mistake(f"the scalar {name} needs a value: name a file with --workloads")
        self.op["options"][slot.name] = list(dict.fromkeys(values))

    def has_source(self, name: str, source: str) -> bool:
        return any(w.sources.get(name) == source for w in self.workloads)

    def read_integers(self) -> list[str]:
        """Gives the inputs that cannot be drawn, since nothing says what they may hold."""
        structure, unknown = self.op["structure"], []
        if len(structure) > 1:  # how they go together is not written down
            structure.clear()
        for name, slot in self.inputs.items():
            axis, form = INDICES.get(name, ("", ""))
            if slot.kind != "tensor" or slot.dtype not in ANY_INTEGER or slot.name in structure:
                continue
            if axis in self.axes and not self.custom:
                structure[slot.name] = form.format(self.axes[axis])
            elif self.has_source(name, "random"):
                self.op["ranges"][slot.name] = RANDOM_INTEGERS
            else:
                self.op["ranges"][slot.name] = -ANY_INTEGER[slot.dtype], ANY_INTEGER[slot.dtype] - 1
                unknown += [] if self.custom else [name]
        return unknown

    def adjust(self, **offered: Any) -> dict[str, Any]:
        """A uniform draw may be meant to keep its range, so only normal ones are replaced."""
        values = {axis: offered[name] for axis, name in self.axes.items()}
        for name, slot in self.inputs.items():
            if slot.kind == "scalar":
                values[name] = python_scalar(slot.dtype, offered[slot.name])
        tensors = {name: slot for name, slot in self.inputs.items() if slot.kind == "tensor"}
        given = arguments(self.torch, list(tensors.values()), offered)
        with drawing_from(self.torch, [t for t in given if t.is_floating_point()], ("randn",)):
            made = getattr(self.module, str(self.custom))(values, self.torch.device("cpu"))
        return {slot.name: made[name] for name, slot in tensors.items() if name in made}

    def reference(self, **offered: Any) -> dict[str, Any]:
        """In the type that it is offered: its casts are to the types that kernels work in."""
        torch, slots = self.torch, list(self.inputs.values())
        given = [v.clone() if torch.is_tensor(v) else v for v in arguments(torch, slots, offered)]
        kinds = {value.dtype for value in given if torch.is_tensor(value)}
        named = {self.dtype, "float32", *(slot.dtype for slot in slots + self.outputs)}
        narrow = {getattr(torch, name) for name in CASE_TYPES if name in named}
        is_as_written = bool(kinds & {torch.float16, torch.bfloat16})
        with (
            torch.no_grad(),
            widened(torch, set() if is_as_written else narrow, torch.get_default_dtype()),
        ):
            return results(self.outputs, self.module.run(*given))

    def shapes(self, unknown: list[str]) -> list[dict[str, Any]]:
        for w in self.workloads:
            for name in set(unknown) - set(w.files):
                cause = f"{w.missing[0]} is not there" if w.missing else "it names no file"
                raise Mistake(f"{w.where} needs {name} from a file, but {cause}")
        if unknown and not self.workloads:
            raise Mistake(f"only a file can give the input {unknown[0]}: name one with --workloads")
        return [
            {
                "params": {
                    **{
                        self.axes[a]: n
                        for a, n in w.axes.items()
                        if self.axes[a] in self.op["sizes"]
                    },
                    **{self.inputs[name].name: value for name, value in w.scalars.items()},
                },
                "files": {self.inputs[name].name: file for name, file in w.files.items()},
            }
            for w in self.workloads
        ]

    def problem(self) -> Problem:
        self.read_axes()
        for name, slot in self.inputs.items():
            if slot.kind == "scalar":
                self.read_scalar(name, slot)
        unknown = self.read_integers()
        shapes = self.shapes(unknown)
        op = {**self.op, "name": self.given["name"], "dtypes": DTYPES[self.dtype]}
        op["require"] = " && ".join(self.require) or "1"
        functions = {
            "reference": self.reference,
            **({"adjust": self.adjust} if self.custom else {}),
        }
        missing = [file for w in self.workloads for file in w.missing]
        facts = {
            "needs_files": bool(unknown),
            "uncovered": f"the workloads' own tensors, for {missing[0]} is not there"
            if missing
            else "",
        }
        return Problem(op, functions, list(self.inputs.values()), self.outputs, shapes, facts)
