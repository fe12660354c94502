"""Turns the functions of one command into kernel files, with the flags that they need."""

import dataclasses
import json
import sys
from dataclasses import dataclass, field
from typing import Any

from . import _example_op as example_op
from . import _placing
from ._adapters import Binding
from ._calling import Gradients
from ._errors import UsageError
from ._example import Example, example_of_shapes, free_name, name_shapes, read_example
from ._flags import dtype_names, first_sizes, listed
from ._inference import Inferred, Question
from ._named_op import NamedOp, backward_of, describe_op, fit_arguments, fit_backward
from ._sending import Parcel
from ._staging import Stage, name_of
from ._varying import vary_weights

HEADER_KEYS = (
    *("require", "precision", "types", "strides", "empty"),
    *("accumulate", "returns", "zero", "fill"),
)
OP_KEYS = (*example_op.SHARED_WITH_BACKWARD, "ties", "weights", "terms", "flops", "bytes")
# Of the header's keys, these name no tensor, and so suit the backward too.
BACKWARD_KEYS = ("require", "precision", "empty")


@dataclass
class Task:
    """What the functions should compute, as the caller has said it."""

    op: Any = None
    reference: Any = None
    example: Any = None
    shapes: Any = None
    backward: bool = False
    arrays: str | None = None


@dataclass
class Staged:
    kernels: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)  # for the workers to have at hand
    remarks: list[str] = field(default_factory=list)


class Stager:
    """Takes its own keywords out of `flags`, and adds the defaults that the functions call for."""

    def __init__(
        self, functions: list[Any], task: Task, flags: dict[str, Any], stage: Stage
    ) -> None:
        self.functions, self.task, self.flags, self.stage = functions, task, flags, stage
        self.header = {key: flags.pop(key) for key in HEADER_KEYS if key in flags}
        self.dtypes = dtype_names(flags["dtype"]) if flags.get("dtype") else []
        self.arrays = ""
        self.staged = Staged()

    def pack(self, function: Any, args: Any, kwargs: Any) -> Parcel:
        return Parcel((function, args, kwargs), name_of(function))

    def place(self, parcels: list[Parcel], example: Example | None) -> None:
        flags = self.flags
        if not flags.get("backend") and not flags.get("device"):
            is_alike = example and example.arrays == self.arrays
            wanted = example.device if example and is_alike else None
            flags["device"] = _placing.choose_device(parcels, self.arrays, wanted)

    def add_kernel(
        self,
        name: str,
        op: str,
        parcel: Parcel,
        parameters: list[str],
        binding: Binding,
        returns: list[str] | None = None,
    ) -> None:
        header = {"op": json.dumps(op, ensure_ascii=False), "entry": "launch", **self.header}
        if binding.gradients:
            header = {k: v for k, v in header.items() if k in BACKWARD_KEYS or k not in HEADER_KEYS}
        if returns:
            header["returns"] = returns
        if self.dtypes:
            header["dtype"] = self.dtypes
        if self.arrays != "torch":
            header["define"] = {"TLBENCH_ARRAYS": self.arrays}
        named = ",".join(listed(self.flags.get("backend") or self.flags.get("device") or ""))
        simulated = _placing.needs_card(parcel) or "sim" in named
        self.staged.kernels.append(self.stage.kernel(name, header, parameters, binding, simulated))

    def binding(self, function: Any, parcel: Parcel, **fields: Any) -> Binding:
        """A module runs as in inference. Anything else has autograd as the caller has."""
        torch = sys.modules.get("torch")
        tracks = not torch or (
            torch.is_grad_enabled() and not isinstance(function, torch.nn.Module)
        )
        return Binding(self.stage.store(parcel), self.arrays, tracks_gradients=tracks, **fields)

    def for_named_op(self) -> Staged:
        self.arrays = _placing.choose_arrays(self.task.arrays, None)
        early = _placing.libraries([], [self.arrays], self.task.backward)
        op = describe_op(self.task.op, early)
        backward = backward_of(op, early) if self.task.backward else None
        fits = [fit_arguments(function, op, name_of(function)) for function in self.functions]
        parcels = [
            self.pack(f, a.args, a.kwargs) for f, a in zip(self.functions, fits, strict=True)
        ]
        self.place(parcels, None)
        for function, fit, parcel in zip(self.functions, fits, parcels, strict=True):
            binding = self.binding(function, parcel, inputs=fit.as_inputs())
            self.add_kernel(name_of(function), op.spelled, parcel, fit.names, binding)
            if backward:
                self.add_named_backward(name_of(function), op, backward, parcel, binding)
        self.staged.modules = _placing.libraries(parcels, [self.arrays], self.task.backward)
        return self.staged

    def add_named_backward(
        self, name: str, op: NamedOp, backward: NamedOp, parcel: Parcel, binding: Binding
    ) -> None:
        names = [found.name for found in binding.inputs or []]
        parameters, gradients, returns = fit_backward(names, op, backward, name)
        binding = dataclasses.replace(binding, gradients=gradients)
        self.add_kernel(f"{name}_backward", backward.spelled, parcel, parameters, binding, returns)

    def read_example(self) -> Example:
        task = self.task
        if task.example is None:
            arrays = _placing.choose_arrays(task.arrays, None)
            return example_of_shapes(task.shapes, task.reference, arrays, self.dtypes)
        example = read_example(task.example, task.reference)
        if task.shapes is not None:
            name_shapes(example, task.shapes)
        return example

    def for_reference(self) -> Staged:
        task, example = self.task, self.read_example()
        self.arrays = _placing.choose_arrays(task.arrays, example.arrays)
        reference = Parcel((task.reference, example.args, example.kwargs), "the reference")
        parcels = [self.pack(function, example.args, example.kwargs) for function in self.functions]
        variation = vary_weights(reference, parcels)
        reference, *parcels = (p.with_values(variation.values) for p in (reference, *parcels))
        self.place(parcels, example)
        kinds = [self.arrays, example.arrays]
        self.staged.modules = _placing.libraries([*parcels, reference], kinds, task.backward)
        chosen = self.flags.get("set") if isinstance(self.flags.get("set"), dict) else {}
        stored = self.stage.store(reference)
        question = Question(
            str(self.stage.folder / stored),
            example,
            task.example is not None,
            first_sizes(chosen or {}),
            self.flags.pop("ranges", {}),
        )
        found = example_op.infer(question, self.stage, self.staged.modules)
        self.dtypes = self.dtypes or [example_op.case_dtype(found)]
        op = example_op.forward_op(
            free_name(name_of(task.reference).replace("lambda", "reference"), ()),
            found,
            example_op.common_part(found, self.dtypes, chosen or {}),
        )
        op |= {key: self.flags.pop(key) for key in OP_KEYS if key in self.flags}
        self.staged.remarks.append("\n".join([outline(op, found), *variation.remarks]))
        binding = Binding(
            stored, example.arrays, found.inputs, found.results, held=tuple(found.held)
        )
        self.add_op(op, binding, parcels, None)
        if task.backward:
            self.add_backward(op, binding, found, reference, parcels)
        return self.staged

    def add_op(
        self, op: dict[str, Any], of_op: Binding, parcels: list[Parcel], own: list[Gradients] | None
    ) -> None:
        """With a kernel for each function. `own` has their gradients, if it is a backward."""
        path = self.stage.op(op, of_op)
        for i, (function, parcel) in enumerate(zip(self.functions, parcels, strict=True)):
            binding = self.binding(function, parcel, inputs=of_op.inputs, results=of_op.results)
            binding.gradients = own[i] if own else None
            name = name_of(function) + "_backward" * bool(own)
            self.add_kernel(name, path, parcel, list(op["inputs"]), binding)

    def add_backward(
        self,
        forward: dict[str, Any],
        binding: Binding,
        found: Inferred,
        reference: Parcel,
        parcels: list[Parcel],
    ) -> None:
        sources = example_op.differentiated(found, self.arrays)
        pairs = [example_op.pair_weights(reference, parcel) for parcel in parcels]
        weights = {
            i: weight
            for i, weight in enumerate(reference.torch.weights)
            if all(i in pair for pair in pairs)
        }
        if unpaired := max(len(parcel.torch.weights) for parcel in parcels) - len(weights):
            self.staged.remarks.append(
                f"not covered: the gradients of {unpaired} weights that the reference lacks"
            )
        forward = {k: v for k, v in forward.items() if k not in ("ties", "terms", "bytes")}
        op, gradients = example_op.backward_op(forward, found, sources, weights)
        own = [dataclasses.replace(gradients, weights=[pair[i] for i in weights]) for pair in pairs]
        self.add_op(op, dataclasses.replace(binding, gradients=gradients), parcels, own)


def outline(op: dict[str, Any], found: Inferred) -> str:
    """The op in a line or two, so that the caller sees what was worked out."""

    def tensors(role: str) -> str:
        return ", ".join(f"{n}: {s}" if "[" in s else f"{n}[{s}]" for n, s in op[role].items())

    lines = [f"{op['name']}: {tensors('inputs')} -> {tensors('outputs')}"]
    lines += [f"  where {op['require']}"] if op.get("require") else []
    fixed = [f"{name} = {value}" for name, value in op.get("derived", {}).items()]
    fixed += [f"the values of {found.inputs[i].name}" for i in found.held]
    return "\n".join(lines + [f"  kept as in the example: {', '.join(fixed)}"] * bool(fixed))


def stage_functions(
    functions: list[Any], task: Task, flags: dict[str, Any], stage: Stage
) -> Staged:
    has_example = task.example is not None or task.shapes is not None
    if (task.op is None) == (task.reference is None) or has_example != (task.op is None):
        raise UsageError(
            "say what the function computes: either with `op`, or with `reference` and "
            "its `example` or `shapes`"
        )
    if task.reference is not None and not callable(task.reference):
        raise UsageError(f"the reference must be a function, not {type(task.reference).__name__}")
    stager = Stager(functions, task, flags, stage)
    return stager.for_reference() if task.op is None else stager.for_named_op()
