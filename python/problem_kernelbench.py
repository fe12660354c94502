"""A KernelBench problem as an op: a file with Model, get_inputs() and get_init_inputs()."""

from __future__ import annotations

import copy
import inspect
import math
import os
from typing import Any

from constant_weights import Constant
from op_mistakes import Mistake
from problem_constants import Constants
from problem_files import read_text, run_code
from problem_modes import counting, drawing_from, widened
from problem_signature import Names, Problem, Slot, arguments, real_trials, results
from problem_sizes import Explorer, Fit, Sizes, Trial
from problem_weights import Weights, unvaried

PARTS = ("Model", "get_inputs", "get_init_inputs")
CASE_TYPES = {"f32": "float32", "f16": "float16", "bf16": "bfloat16"}
GENERATORS = ("rand", "randn")


def as_list(returned: Any) -> list[Any]:
    return list(returned) if isinstance(returned, (tuple, list)) else [returned]


class KernelBench:
    def __init__(self, torch: Any, path: str) -> None:
        self.torch, self.path, text = torch, path, read_text(path)
        self.module = run_code(text, path)
        missing = [part for part in PARTS if not callable(getattr(self.module, part, None))]
        if missing:
            raise Mistake(
                f"a KernelBench problem defines {', '.join(PARTS)}; it has no {missing[0]}"
            )
        self.weights = Weights(torch, self.module)
        self.model = self.varied_model = self.weights.usual.model
        self.switch = ""  # the option that chooses between those two, if the model has weights
        self.models: dict[Any, Any] = {}
        self.constants = Constants(self.module, text, path)
        self.names = Names()
        self.sizes = {
            self.names.take(c.name if c.place is None else f"{c.name}_{c.place}"): c
            for c in self.constants.own
        }
        self.explorer = Explorer(
            {n: self.constants.own[c] for n, c in self.sizes.items()}, self.attempt
        )
        self.products: set[str] = set()
        self.inputs: list[Slot] = []
        self.outputs: list[Slot] = []

    def make_inputs(self, sizes: Sizes, drawn: list[Any]) -> list[Any]:
        self.constants.assign({self.sizes[name]: value for name, value in sizes.items()})
        with drawing_from(self.torch, drawn, GENERATORS):
            return list(self.module.get_inputs())

    def run(self, inputs: list[Any], products: list[list[int]]) -> list[Any]:
        with self.torch.no_grad(), counting(self.torch, products, self.products):
            return as_list(self.model(*inputs))

    def attempt(self, sizes: Sizes) -> Trial | None:
        products: list[list[int]] = []
        try:
            inputs = self.make_inputs(sizes, [])
            values = inputs + self.run(inputs, products)
        except Exception:
            return None
        shapes = [list(value.shape) if self.torch.is_tensor(value) else [] for value in values]
        return Trial(shapes, products) if all(map(math.prod, shapes)) else None

    def tied(self, sizes: dict[str, Any]) -> Sizes:
        free = {name: sizes[name] for name in self.explorer.start}
        return {**free, **{n: free[to] for n, to in self.explorer.follows.items() if to in free}}

    def slot(self, name: str, value: Any, dims: list[str]) -> Slot:
        name = self.names.take(name)
        if self.torch.is_tensor(value):
            dtype = "" if value.is_floating_point() else str(value.dtype).rpartition(".")[2]
            return Slot(name, "tensor", dtype, tuple(dims))
        if isinstance(value, float):
            return Slot(name, "scalar", "float64", value=value)
        if not isinstance(value, (int, str, tuple, list, type(None))) or "tensor(" in repr(value):
            raise Mistake(f"{name} is a {type(value).__name__}, and not a tensor or a number")
        return Slot(name, "constant", value=value)

    def name_slots(self, inputs: list[Any], outputs: list[Any], fit: Fit) -> None:
        named = [
            p.name
            for p in inspect.signature(self.model.forward).parameters.values()
            if p.kind is p.POSITIONAL_OR_KEYWORD
        ]
        for i, value in enumerate(inputs):
            name = named[i] if i < len(named) else f"input_{i}"
            self.inputs.append(self.slot(name, value, fit.shapes[i]))
        for i, value in enumerate(outputs):
            if not self.torch.is_tensor(value):
                raise Mistake(f"Model returns a {type(value).__name__}, and not tensors")
            name = f"output_{i}" if len(outputs) > 1 else "output"
            self.outputs.append(self.slot(name, value, fit.shapes[len(inputs) + i]))

    def is_drawn(self, index: int) -> bool:
        return self.inputs[index].kind == "tensor" and not self.inputs[index].dtype

    def adjust(self, **offered: Any) -> dict[str, Any]:
        given = arguments(self.torch, self.inputs, offered)
        drawn = [value for i, value in enumerate(given) if self.is_drawn(i)]
        made = self.make_inputs(self.tied(offered), drawn)
        return {slot.name: made[i] for i, slot in enumerate(self.inputs) if slot.kind == "tensor"}

    def reference(self, **offered: Any) -> dict[str, Any]:
        torch, given = self.torch, arguments(self.torch, self.inputs, offered)
        floats = [value.dtype for i, value in enumerate(given) if self.is_drawn(i)]
        stored = getattr(torch, CASE_TYPES[offered["dtype"]])
        wide = [*floats, torch.get_default_dtype()][0]
        model = self.varied_model if offered.get(self.switch) else self.model
        key = id(model), stored, wide
        if key not in self.models:  # the weights are rounded as the answer's are
            self.models[key] = copy.deepcopy(model).to(stored).to(wide)
        narrow = {torch.float32} if wide == torch.float64 else set()
        with torch.no_grad(), widened(torch, narrow, wide):
            return results(self.outputs, self.models[key](*[clone(value) for value in given]))

    def study_inputs(self, usual: list[Any]) -> tuple[bool, bool]:
        """Whether get_inputs() does more than draw, and whether the model needs positive values."""
        indices = [i for i in range(len(usual)) if self.is_drawn(i)]
        drawn = [self.torch.rand_like(usual[i]) * 2 - 1 for i in indices]
        kept = [tensor.clone() for tensor in drawn]
        made = self.make_inputs(self.tied(self.explorer.start), drawn)
        is_plain = all(
            self.torch.equal(made[i].float(), kept[k].float()) for k, i in enumerate(indices)
        )
        has_integers = any(slot.kind == "tensor" and slot.dtype for slot in self.inputs)
        is_finite = all(output.isfinite().all() for output in self.run(made, []))
        return has_integers or not is_plain, not is_finite

    def uses_statistics(self, inputs: list[Any]) -> bool:
        """A norm in training mode only writes its running ones, so an answer may do without."""
        buffers = [t for n, t in self.model.named_buffers() if Constant(0, (), n).is_statistic]
        if not buffers:
            return False
        before = self.run([clone(value) for value in inputs], [])
        kept = [buffer.clone() for buffer in buffers]
        for buffer in buffers:
            buffer.add_(1)
        after = self.run([clone(value) for value in inputs], [])
        for i, buffer in enumerate(buffers):
            buffer.copy_(kept[i])
        return not all(map(self.torch.equal, before, after))

    def vary_weights(self, inputs: list[Any]) -> dict[str, Any]:
        """Gives the facts of it, for the program and for the answer's worker."""
        with_statistics = self.uses_statistics(inputs)
        if not with_statistics and not list(self.model.parameters()):
            return {}
        self.constants.assign({})
        varied = self.weights.varied(self.module.Model, self.weights.new_values(with_statistics))
        self.varied_model, self.switch = varied.model, self.names.take("varied_weights")
        return {
            "weights": {"switch": self.switch, "with_statistics": with_statistics},
            "uncovered": unvaried(self.weights.usual, varied),
        }

    def problem(self) -> Problem:
        fit = self.explorer.explore()
        inputs = self.make_inputs(self.tied(self.explorer.start), [])
        outputs = self.run([clone(value) for value in inputs], [])  # raises what stopped the fit
        if not fit:
            raise Mistake("its tensors are empty, or change their shapes from call to call")
        self.name_slots(inputs, outputs, fit)
        has_form, needs_positive = self.study_inputs(inputs)
        used = " ".join(dim for shape in fit.shapes for dim in shape)
        for name in set(self.explorer.start) - set(
            used.replace("(", " ").replace(")", " ").split()
        ):
            del self.explorer.start[name]
        own = {name: self.explorer.own[name] for name in self.explorer.start}
        scalars = {slot.name: slot.value for slot in self.inputs if slot.kind == "scalar"}
        options = {name: real_trials([value]) for name, value in scalars.items()}
        facts = self.vary_weights(inputs)
        op = {
            "name": os.path.splitext(os.path.basename(self.path))[0],
            "dtypes": list(CASE_TYPES),
            "sizes": own,
            "options": {**options, self.switch: [1, 0]} if self.switch else options,
            "require": " && ".join(r for r in fit.require if r.split()[0] in own) or "1",
            "flops": fit.flops,
            "patterns": ["positive"] if needs_positive else [],
            "example": own,
        }
        functions = {"reference": self.reference, **({"adjust": self.adjust} if has_form else {})}
        # cuDNN may choose a transform for any convolution.
        facts["precision"] = "winograd" if any("conv" in name for name in self.products) else ""
        return Problem(op, functions, self.inputs, self.outputs, [{"params": own}], facts)


def clone(value: Any) -> Any:
    """A model may work in place, and the tensors lie in memory that tlbench shares."""
    return value.clone() if hasattr(value, "clone") else value
