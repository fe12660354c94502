"""The backward of an op, from its forward reference and PyTorch's autograd.

It takes the forward's inputs, the outputs that were saved, and dy for each float output y. It gives
dx for each input x that has a gradient.
"""

from __future__ import annotations

import re
from typing import Any

from op_calls import by_name, call_by_name
from op_description import names_in, split_shape
from op_mistakes import Mistake, check_names

SHARED_KEYS = (
    *("dtypes", "sizes", "options", "derived", "require", "ranges", "structure", "example"),
    *("edge_cases", "patterns", "advisory_patterns", "tolerance", "half_tolerance", "roundoffs"),
)


def floats_among(tensors: dict[str, Any]) -> list[str]:
    types = {name: split_shape(shape)[0].lower() for name, shape in tensors.items()}
    return [name for name in types if not re.match(r"u?i\d|u\d|u?int|bool|long|byte", types[name])]


class Backward:
    def __init__(self, op: dict[str, Any], functions: dict[str, Any], torch: Any) -> None:
        self.op, self.functions, self.torch = op, functions, torch
        self.inputs: dict[str, Any] = op["inputs"]
        self.outputs = {n: shape or self.inputs.get(n) for n, shape in op["outputs"].items()}
        self.saved = names_in(op, "saved")
        self.sources = names_in(op, "gradients") or floats_among(self.inputs)
        check_names("the float input", self.sources, floats_among(self.inputs))
        check_names("the output", self.saved, [n for n in self.outputs if n not in self.inputs])
        optional = names_in(op, "optional")
        self.results = [name for name in floats_among(self.outputs) if name not in optional]
        if not self.sources or not self.results:
            raise Mistake("it has no backward, for it lacks a float input or a float output")

    def definition(self) -> dict[str, Any]:
        op = {key: self.op[key] for key in SHARED_KEYS if key in self.op}
        saved = {name: self.outputs[name] for name in self.saved}
        incoming = {f"d{name}": self.outputs[name] for name in self.results}
        if "tolerance" in op:  # but for those of single outputs
            op["tolerance"] = {k: v for k, v in op["tolerance"].items() if k not in self.outputs}
        op["name"] = f"{self.op['name']}_backward"
        op["inputs"] = {**self.inputs, **saved, **incoming}
        op["outputs"] = {f"d{name}": self.inputs[name] for name in self.sources}
        op["weights"] = [*names_in(self.op, "weights"), *incoming]
        op["ties"] = list(op["outputs"]) if self.op.get("ties") else []
        for name in [*incoming, *op["outputs"]]:
            if name in self.inputs or name in self.outputs:
                raise Mistake(f"its backward needs the name {name} for a gradient")
        return op

    def forward(self, given: dict[str, Any]) -> dict[str, Any]:
        return by_name(call_by_name(self.functions["reference"], given), list(self.outputs))

    def reference(self, **given: Any) -> dict[str, Any]:
        leaves = {name: given[name].detach().requires_grad_() for name in self.sources}
        with self.torch.enable_grad():
            results = self.forward({**given, **{n: leaf.clone() for n, leaf in leaves.items()}})
        live = [n for n in self.results if getattr(results.get(n), "requires_grad", False)]
        if not live:
            raise Mistake("has no gradient: autograd finds no path from its inputs to its outputs")
        gradients = self.torch.autograd.grad(
            [results[name] for name in live],
            list(leaves.values()),
            [given[f"d{n}"].reshape(results[n].shape).to(results[n].dtype) for n in live],
            allow_unused=True,
        )
        return {
            f"d{name}": self.torch.zeros_like(leaves[name])
            if gradients[i] is None
            else gradients[i]
            for i, name in enumerate(leaves)
        }

    def adjust(self, **given: Any) -> dict[str, Any]:
        """The forward's own, and then the saved outputs, from the inputs as they are stored."""
        changed: dict[str, Any] = {}
        if "adjust" in self.functions:
            changed = dict(call_by_name(self.functions["adjust"], given))
        if not self.saved:
            return changed
        for name, value in changed.items():
            given[name] = self.as_stored(name, value, given)
        results = self.forward({**given, **{name: given[name].clone() for name in self.inputs}})
        return {**changed, **{name: results[name] for name in self.saved}}

    def as_stored(self, name: str, value: Any, given: dict[str, Any]) -> Any:
        torch, before = self.torch, given[name]
        types = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
        stored = types.get(split_shape(self.inputs[name])[0] or given["dtype"], before.dtype)
        return torch.as_tensor(value).reshape(before.shape).to(stored).to(before.dtype)


def backward_of(
    op: dict[str, Any], functions: dict[str, Any], torch: Any
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The backward's OP and functions."""
    if not torch or "reference" not in functions:
        raise Mistake("#backward needs a reference in PyTorch, whose autograd gives the gradients")
    backward = Backward(op, functions, torch)
    made: dict[str, Any] = {"reference": backward.reference}
    if backward.saved or "adjust" in functions:
        made["adjust"] = backward.adjust
    if "unused" in functions:
        made["unused"] = functions["unused"]
    return backward.definition(), made
