"""The workloads of a FlashInfer-Bench or SOL-ExecBench definition: JSON Lines of shapes."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from op_mistakes import Mistake, as_map, check_names
from problem_files import read_text

SOURCES = ("random", "scalar", "safetensors", "custom")
KINDS = {int: "an integer", float: "a number", str: "text", list: "a list", dict: "an object"}


class Workload(NamedTuple):
    where: str
    axes: dict[str, int]
    scalars: dict[str, float]
    sources: dict[str, str]  # of each input that it names
    files: dict[str, str]  # FILE:TENSOR
    missing: list[str]  # files that are not there


def member(what: str, given: Any, key: str, kind: Any) -> Any:
    if key not in as_map(what, given):
        raise Mistake(f"{what} has no '{key}'")
    if not isinstance(given[key], kind):
        wanted = KINDS[kind[-1] if isinstance(kind, tuple) else kind]
        raise Mistake(f"{what}: '{key}' must be {wanted}, not {json.dumps(given[key])[:60]}")
    return given[key]


def parse_json(text: str, where: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Mistake(f"{where} is not JSON: {error}") from None


def usual_place(definition: str) -> str:
    """Where each benchmark keeps the workloads of that definition, or ""."""
    path = Path(definition)
    folder = os.path.join(path.parent, "..", "..", "workloads", path.resolve().parent.name)
    places = [os.path.normpath(os.path.join(folder, f"{path.stem}.jsonl"))]
    places += [str(path.with_name("workload.jsonl"))] if path.name == "definition.json" else []
    return next(filter(os.path.isfile, places), "")


def find_file(written: str, workloads: str) -> str:
    """A path starts from the root of the data set, which is some folder above the workloads."""
    places = [written, *(str(folder / written) for folder in Path(workloads).resolve().parents)]
    return next(filter(os.path.isfile, places), "")


def read_workload(record: Any, where: str, path: str, definition: dict[str, Any]) -> Workload:
    name = as_map(where, record).get("definition", definition["name"])
    if name != definition["name"]:
        raise Mistake(f"{where} is a workload of {name}, not of {definition['name']}")
    record = record.get("workload", record)  # FlashInfer-Bench wraps it in a trace
    axes, inputs = member(where, record, "axes", dict), member(where, record, "inputs", dict)
    check_names(f"{where}: the axis", axes, definition["axes"])
    check_names(f"{where}: the input", inputs, definition["inputs"])
    for axis, spec in definition["axes"].items():
        if spec["type"] == "var" and member(f"{where}: axes", axes, axis, int) < 0:
            raise Mistake(f"{where}: the axis {axis} is negative")
    found = Workload(where, axes, {}, {}, {}, [])
    for name, spec in inputs.items():
        what = f"{where}: the input {name}"
        source = found.sources[name] = member(what, spec, "type", str)
        check_names(f"{what}'s type", [source], SOURCES)
        if source == "scalar":
            found.scalars[name] = float(member(what, spec, "value", (int, float)))
        elif source == "safetensors" and find_file(member(what, spec, "path", str), path):
            file, key = find_file(spec["path"], path), member(what, spec, "tensor_key", str)
            found.files[name] = f"{file}:{key}"
        elif source == "safetensors":
            found.missing.append(spec["path"])
    return found


def read_workloads(path: str, definition: dict[str, Any]) -> list[Workload]:
    try:
        lines = enumerate(read_text(path).split("\n"), 1)
    except OSError as error:
        raise Mistake(f"cannot read {path}: {error.strerror}") from None
    places = [(f"{path}:{number}", line) for number, line in lines if line.strip()]
    if not places:
        raise Mistake(f"{path} has no workloads")
    return [read_workload(parse_json(line, at), at, path, definition) for at, line in places]
