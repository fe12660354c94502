"""Fits a function's parameters to an op that the program knows."""

import inspect
import json
import os
import re
from dataclasses import dataclass
from typing import Any

from ._calling import Gradients
from ._errors import UsageError
from ._example import Input, Slot, signature_of
from ._program import run_briefly, run_program


@dataclass
class NamedOp:
    spelled: str  # as a header has it
    inputs: list[str]
    outputs: list[str]
    params: list[str]
    optional: list[str]  # outputs that may be left out, and inputs that are empty unless asked for

    def usual(self, tensors: list[str]) -> list[str]:
        return [name for name in tensors if name not in self.optional]


@dataclass
class Arguments:
    names: list[str]  # of the op's tensors and parameters, as the adapter takes them
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def as_inputs(self) -> list[Input]:
        return [Input(name, "", (), [], dims=[name]) for name in self.names]


def is_file(op: str) -> bool:
    return op.partition("#")[0].endswith((".py", ".c"))


def describe_op(op: Any, modules: list[str]) -> NamedOp:
    spelled = os.fspath(op)
    spelled = os.path.abspath(spelled) if is_file(spelled) else spelled
    words = ["list", "ops", "--op", spelled, "--format", "json"]
    ended = run_program(words, modules) if is_file(spelled) else run_briefly(words)
    if ended.code:
        raise UsageError(ended.errors.strip())
    found = json.loads(ended.output)["ops"][0]
    inputs, outputs, params = (
        [t["name"] for t in found[k]] for k in ("inputs", "outputs", "params")
    )
    off = {param["name"] for param in found["params"] if param["value"] == "0"}
    optional = [t["name"] for t in found["outputs"] if t["optional"]]
    optional += [
        t["name"] for t in found["inputs"] if off & set(re.split(r"\s*[*,]\s*", t["shape"]))
    ]
    return NamedOp(spelled, inputs, outputs, params, optional)


def backward_of(op: NamedOp, modules: list[str]) -> NamedOp:
    try:
        return describe_op(op.spelled + ("#" if is_file(op.spelled) else "_") + "backward", modules)
    except UsageError as error:
        raise UsageError(
            f"{op.spelled} has no backward; "
            f"give `reference` and `example` in place of `op`\n{error}"
        ) from None


def fit_arguments(function: Any, op: NamedOp, name: str) -> Arguments:
    """By name if the op has all that the function needs. Else its first parameters take the inputs
    in order, and any others that it needs take the outputs."""
    signature = signature_of(function)
    parameters = list(signature.parameters.values()) if signature else []
    known = [*op.inputs, *op.outputs, *op.params]
    plain = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    needed = [p for p in plain if p.default is p.empty]
    if not signature or (not needed and len(plain) < len(parameters)):
        usual = op.usual(op.inputs)
        return Arguments(usual, tuple(map(Slot, range(len(usual)))), {})
    chosen = {p.name: p.name for p in plain if p.name in known}
    inputs = set(op.usual(op.inputs))
    # In `lambda x, y: x + y`, y is the second input, even if the op's output has that name.
    is_chance = (
        len(needed) == len(inputs) and not inputs <= set(chosen) and set(chosen) & set(op.outputs)
    )
    if is_chance or not inputs & set(chosen) or any(p.name not in known for p in needed):
        chosen = in_order(plain, op, name)
    names = list(chosen.values())
    slots = {parameter: Slot(i) for i, parameter in enumerate(chosen)}
    leading = next(
        (i for i, p in enumerate(plain) if p.name not in chosen or p.kind is p.KEYWORD_ONLY),
        len(plain),
    )
    args = tuple(slots.pop(p.name) for p in plain[:leading])
    return Arguments(names, args, slots)


def in_order(parameters: list[inspect.Parameter], op: NamedOp, name: str) -> dict[str, str]:
    left = list(dict.fromkeys([*op.usual(op.inputs), *op.outputs]))
    chosen: dict[str, str] = {}
    for parameter in parameters:
        is_needed = parameter.default is parameter.empty
        if chosen and parameter.name in op.params:
            chosen[parameter.name] = parameter.name
        elif is_needed and left:
            chosen[parameter.name] = left.pop(0)
        elif is_needed:
            raise UsageError(
                f"{name} needs '{parameter.name}', but the op has only the inputs "
                f"{', '.join(op.inputs)}, the outputs {', '.join(op.outputs)} and the parameters "
                f"{', '.join(op.params)}"
            )
    if not chosen:
        raise UsageError(f"{name} takes no argument, but the op has {', '.join(op.inputs)}")
    return chosen


def fit_backward(
    names: list[str], op: NamedOp, backward: NamedOp, name: str
) -> tuple[list[str], Gradients, list[str]]:
    """From the forward's `names` to the backward's, its gradients, and the optional ones that it
    returns. The backward lacks an input on which no gradient depends, such as a bias. Zeros in the
    shape of its gradient stand for it."""
    outputs = [o for o in backward.outputs if o[1:] in names or o not in backward.optional]
    blank = [n for n in names if n not in backward.inputs and f"d{n}" in outputs]
    incoming = [n for n in backward.inputs if n[0] == "d" and n not in (*op.inputs, *op.outputs)]
    known = {*backward.inputs, *backward.params, *blank}
    if not incoming or not {output[1:] for output in outputs} <= set(names) <= known:
        raise UsageError(
            f"{backward.spelled} does not take what {name} does; "
            "give `reference` and `example` in place of `op`"
        )
    parameters = [f"d{n}" if n in blank else n for n in names]
    sources = [names.index(output[1:]) for output in outputs]
    returns = [o for o in outputs if o in backward.optional and o not in parameters]
    return parameters + incoming, Gradients(sources, blank=list(map(names.index, blank))), returns
