"""From an answer's file to a function of the problem's inputs."""

from __future__ import annotations

import inspect
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from constant_weights import some_of
from kernel_device import Device
from kernel_errors import Mistake, Unavailable, Unmatched
from kernel_extension import (
    Extension,
    extension_of,
    guard_inline_builds,
    load_extension,
    own_folder,
    write_files,
)
from problem_files import read_text, run_code, run_reference
from problem_weights import AnswerModels, Weights

Request = dict[str, Any]


class Answer(NamedTuple):
    function: Any
    takes_outputs: bool  # behind its inputs, and then it returns nothing
    varied: Any = None  # the function with the problem's varied weights, if it holds any


def find(module: Any, name: str) -> Any:
    if not callable(getattr(module, name, None)):
        raise Mistake(f"it must define {name}")
    return getattr(module, name)


def run_python(text: str, path: str, device: Device, cache: str) -> Any:
    if "cpp_extension" in text:
        guard_inline_builds(device, own_folder(cache, text))
    return run_code(text, path)


def model_answer(request: Request, device: Device, call: dict[str, Any]) -> Answer:
    problem = run_code(read_text(call["path"]), call["path"])
    weights, model = Weights(device.torch, problem), problem.Model
    if not os.path.samefile(request["path"], call["path"]):
        module = run_python(request["text"], request["path"], device, request["cache"])
        model = find(module, "ModelNew")
    models = AnswerModels(weights, model)
    varied, unmatched = None, list[str]()
    if call["weights"]:
        varied, unmatched = models.varied(call["weights"]["with_statistics"])

    def placed(built: Any) -> Any:
        return built.to(device=device.place, dtype=device.torch_dtype(request["dtype"]))

    def decline(*_: Any) -> None:
        raise Unmatched(
            f"it cannot be given other values for {some_of(unmatched)}, since none of its tensors "
            "clearly stands for that; give its weights the problem's names, or do without with "
            f"--set {call['weights']['switch']}=0"
        )

    if varied is not None:
        varied = decline if unmatched else placed(varied)
    return Answer(placed(models.usual.model), False, varied)


def takes_outputs(function: Any, inputs: int) -> bool:
    """A bound function of an extension shows its parameters only in its first line of help."""
    try:
        given = inspect.signature(function).parameters.values()
    except ValueError:
        return str(function.__doc__).partition("\n")[0].count(": ") > inputs
    needed = [p for p in given if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD]
    return len(needed) > inputs


def solution_files(solution: Any, path: str) -> dict[str, str]:
    """A source without content lies beside the solution."""
    beside = Path(path).parent
    return {
        source["path"]: source.get("content") or read_text(str(beside / source["path"]))
        for source in solution["sources"]
    }


def solution_answer(request: Request, device: Device, definition: str) -> Answer:
    """A solution's JSON, which has its sources inside."""
    try:
        solution = json.loads(request["text"])
        spec, files = solution["spec"], solution_files(solution, request["path"])
        file, _, entry = spec["entry_point"].partition("::")
        text = files[file]
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Mistake(f"it is no solution with 'spec' and 'sources': {error!r}") from None
    if solution.get("definition", definition) != definition:
        raise Mistake(f"it is a solution of {solution['definition']}, not of {definition}")
    if file.endswith(".py"):
        folder = own_folder(request["cache"], files)
        write_files(folder, files)
        function = find(run_python(text, str(folder / file), device, request["cache"]), entry)
    elif any("tvm/ffi" in source for source in files.values()):
        raise Unavailable("it is bound with TVM-FFI; tlbench builds only PyTorch's extensions")
    else:
        options = spec.get("compile_options") or {}
        cuda_flags = options.get("cuda_cflags", ["--use_fast_math"])
        wanted = Extension(
            files, entry, options.get("cflags", []), cuda_flags, options.get("ld_flags", [])
        )
        function = load_extension(wanted, device, request["cache"])
    return Answer(function, spec.get("destination_passing_style", True))


def open_answer(request: Request, device: Device, call: dict[str, Any]) -> Answer:
    problem_path = call["path"]
    path, is_model = request["path"].lower(), problem_path.lower().endswith(".py")
    if not path.endswith((".py", ".json")):
        wanted = extension_of(request, "forward" if is_model else "run", [])
        function = load_extension(wanted, device, request["cache"])
    elif is_model and path.endswith(".json"):
        raise Mistake("the answer to a KernelBench problem is a Python file with ModelNew")
    elif is_model:
        return model_answer(request, device, call)
    elif os.path.samefile(request["path"], problem_path):
        return Answer(run_reference(json.loads(request["text"]), request["path"]).run, False)
    elif path.endswith(".json"):
        return solution_answer(request, device, json.loads(read_text(problem_path))["name"])
    else:
        function = find(
            run_python(request["text"], request["path"], device, request["cache"]), "run"
        )
    return Answer(function, takes_outputs(function, len(call["inputs"])))
