"""Another benchmark's problem as an op, with what harness/load/problem.c must know of it."""

from __future__ import annotations

import importlib
import json
import os
import warnings
from typing import Any

from op_calls import Caller
from op_description import describe
from problem_definition import Definition
from problem_kernelbench import KernelBench
from problem_signature import Names, Problem


def describe_problem(problem: Problem, path: str) -> dict[str, Any]:
    passed = [slot for slot in problem.inputs + problem.outputs if slot.kind != "constant"]
    args = [f"f64({slot.name})" if slot.kind == "scalar" else slot.name for slot in passed]
    weights = problem.facts.get("weights")
    call = {
        "weights": weights,
        "path": os.path.abspath(path),
        "inputs": [slot._asdict() for slot in problem.inputs],
        "outputs": [slot._asdict() for slot in problem.outputs],
    }
    shapes = [
        {key: {name: str(value) for name, value in part.items()} for key, part in shape.items()}
        for shape in problem.shapes
    ]
    return {
        **problem.facts,
        "args": ", ".join([*args, weights["switch"]] if weights else args),
        "call": json.dumps(call),
        "shapes": shapes,
    }


def open_problem(path: str, workloads: str) -> tuple[dict[str, Any], Caller]:
    torch = importlib.import_module("torch")
    warnings.simplefilter("ignore")  # of sizes and values that are odd on purpose
    is_model = path.lower().endswith(".py")
    problem = (
        KernelBench(torch, path) if is_model else Definition(torch, path, workloads)
    ).problem()
    op = {
        **problem.op,
        "name": Names().take(problem.op["name"]),
        "inputs": {slot.name: slot.shape() for slot in problem.inputs if slot.kind == "tensor"},
        "outputs": {slot.name: slot.shape() for slot in problem.outputs},
    }
    description = describe(op, problem.functions, path)
    description.update(uses_torch=True, problem=describe_problem(problem, path))
    return description, Caller(problem.functions, torch)
