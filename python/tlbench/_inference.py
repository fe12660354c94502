"""Works out the op from the reference and the example. It runs in a process of its own."""

import pickle
import traceback
from dataclasses import dataclass
from typing import Any

from . import _arrays
from ._calling import Results
from ._errors import Error, ReferenceFailed, UsageError
from ._example import Example, Input, free_name
from ._fitting import Sizes, fit
from ._probing import Prober, Sample
from ._reference import Reference
from ._sizes import Explorer, Size, name_sizes

Samples = list[tuple[Sizes, Sample]]


@dataclass
class Question:
    parcel: str
    example: Example
    has_values: bool  # or only shapes
    chosen: Sizes  # by `set`
    ranges: dict[str, Any]


@dataclass
class Output:
    name: str
    dtype: str
    dims: list[str]


@dataclass
class Inferred:
    inputs: list[Input]
    outputs: list[Output]  # but for the inputs that are updated
    results: Results
    sizes: dict[str, Size]
    ranges: dict[str, tuple[str, str]]
    held: list[int]
    flops: str | None


def raised(error: Exception, when: str) -> Error:
    if isinstance(error, Error):
        return error
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "/tlbench/_" not in frame.filename]
    return ReferenceFailed(
        f"the reference raised {type(error).__name__}: {error}\n"
        f"It was called {when}.\n{''.join(traceback.format_list(own))}".rstrip()
    )


def is_ascending(found: Input) -> bool:
    values = found.values
    if values is None or values.ndim != 1 or values.size < 3 or found.dtype == "bool":
        return False
    return bool(found.low < found.high and (values[1:] >= values[:-1]).all())


def set_integer_ranges(prober: Prober, values: Sizes, question: Question) -> None:
    """Starts from the example's own values, and draws those for which the reference allows it."""
    integers = [found for found in prober.inputs if not _arrays.is_float(found.dtype)]
    for found in integers:
        low, high = int(found.low), int(found.high)
        prober.ranges.setdefault(
            found.name, ("0", "1") if found.dtype == "bool" else (str(low), str(high))
        )
        if found.values is None or (is_ascending(found) and found.name not in question.ranges):
            continue
        prober.held.discard(found.name)
        if not prober.attempt(values):
            prober.held.add(found.name)
        elif found.name not in question.ranges and found.dtype in ("int32", "int64"):
            follow_size(prober, values, found)


def follow_size(prober: Prober, values: Sizes, found: Input) -> None:
    """An index reaches up to the size that it indexes. Anything else stays below, as a length."""
    low, high = prober.ranges[found.name]
    above = sorted((name for name in values if values[name] >= found.high), key=values.__getitem__)
    for name in above:
        prober.ranges[found.name] = low, name
        if values[name] > found.high and not prober.attempt(values):
            prober.ranges[found.name] = low, f"{name} - 1"
            if prober.attempt(values):
                prober.ranges[found.name] = str(min(int(low), 0)), f"{name} - 1"
                return
    sizes = [name for name in above if name not in found.dims] if found.low >= 0 else []
    if sizes:
        top = sizes[0] if values[sizes[0]] == found.high else f"{sizes[0]} - 1"
        high = f"min({high}, {top})"
    prober.ranges[found.name] = low, high


def first_sample(prober: Prober, values: Sizes, question: Question) -> None:
    """Floats keep to the example's range where only that suits the reference, as in a root."""
    given = {name: (str(low), str(high)) for name, (low, high) in question.ranges.items()}
    prober.ranges.update(given)
    for found in prober.inputs:
        if found.values is not None:
            prober.held.add(found.name)
        elif not _arrays.is_float(found.dtype):
            prober.ranges.setdefault(found.name, ("0", "1"))
    sample = prober.attempt(values)
    if sample and sample.is_finite:
        return
    for found in prober.inputs:
        if _arrays.is_float(found.dtype) and found.low >= 0:
            prober.ranges.setdefault(found.name, (f"{found.low:.6e}", f"{found.high:.6e}"))
    try:
        prober.sample(values)
    except Exception as error:
        how = "with the example's shapes" if question.has_values else f"with the sizes {values}"
        raise raised(error, f"{how}, on random values in float64 on the host") from None


def depends_on(explorer: Explorer, samples: list[tuple[Sizes, int]]) -> list[str]:
    base, value = samples[0]
    changed = [
        (sizes, [n for n in sizes if sizes[n] != base[n]]) for sizes, v in samples if v != value
    ]
    alone = {names[0] for _, names in changed if len(names) == 1}
    return [name for name in explorer.varying if name in alone]


def fit_outputs(
    explorer: Explorer, named: list[list[str] | None]
) -> tuple[list[list[str]], Samples]:
    """Fixes the sizes on which an output's shape depends in a way that has no expression."""
    while True:
        samples = explorer.survey()
        if not samples:
            raise ReferenceFailed("the reference gives an empty tensor, or fails now and then")
        dims, culprits = fit_shapes(explorer, samples, named)
        if culprits is None:
            return dims, samples
        if not explorer.varying:
            raise UsageError("the shape of the reference's result depends on the inputs' values")
        explorer.fix(min(culprits or explorer.varying, key=lambda n: explorer.sizes[n].value))


def fit_shapes(
    explorer: Explorer, samples: Samples, named: list[list[str] | None]
) -> tuple[list[list[str]], list[str] | None]:
    """The second is None, or the sizes that stand in the way."""
    ranks = [(sizes, hash(tuple(map(len, sample.shapes)))) for sizes, sample in samples]
    is_usual = [rank == ranks[0][1] for _, rank in ranks]  # squeeze() drops a size of 1
    samples = [pair for pair, usual in zip(samples, is_usual, strict=True) if usual]
    found: list[list[str]] = []
    for output, shape in enumerate(samples[0][1].shapes):
        found.append(list(named[output] or []))
        for axis in range(0 if named[output] else len(shape)):
            lengths = [(sizes, sample.shapes[output][axis]) for sizes, sample in samples]
            names = depends_on(explorer, lengths)
            if (expression := fit(names, lengths)) is None:
                return found, names
            found[-1].append(expression)
    return found, None


def output_names(question: Question, results: Results, taken: list[str]) -> list[str]:
    wanted = results.keys if len(results.keys) == results.count else []
    given = list(question.example.output_dims)
    if not wanted and len(given) == results.count:
        wanted = given
    wanted = wanted or (["y"] if results.count == 1 else [f"y{i}" for i in range(results.count)])
    for name in given:
        if name not in wanted:
            known = ", ".join([*(found.name for found in question.example.inputs), *wanted])
            raise UsageError(f"`shapes` names {name}, but the tensors are {known}")
    return [free_name(name, taken) for name in wanted]


def output_dtypes(prober: Prober, base: Sizes, wide: Sample) -> list[str]:
    try:
        return prober.sample(base, own_dtypes=True).dtypes
    except Exception:  # the host lacks an operation in that dtype
        floats = [found.dtype for found in prober.inputs if _arrays.is_float(found.dtype)]
        return [(floats or ["float32"])[0] if d == "float64" else d for d in wide.dtypes]


def infer(question: Question) -> Inferred:
    example, inputs = question.example, question.example.inputs
    automatic = [found for found in inputs if not found.dims]
    values = name_sizes(inputs, question.has_values, question.chosen)
    prober = Prober(Reference(question.parcel, example.arrays, inputs))
    first_sample(prober, values, question)
    set_integer_ranges(prober, values, question)
    held = [found for found in inputs if found.name in prober.held]
    ends = {end for found in held for end in (found.high, found.high + 1, found.shape[0] - 1)}
    fixed = {dim for found in held for dim in found.dims} | {n for n in values if values[n] in ends}
    explorer = Explorer(prober, values, fixed)
    explorer.explore({dim for found in automatic for dim in found.dims})
    first = prober.sample(explorer.base)
    names = output_names(question, first.results, [*values, *(found.name for found in inputs)])
    dims, samples = fit_outputs(explorer, [example.output_dims.get(name) for name in names])
    outputs = list(map(Output, names, output_dtypes(prober, explorer.base, first), dims))
    outputs = [output for i, output in enumerate(outputs) if i not in first.results.dropped]
    if not outputs and not first.results.updated:
        raise ReferenceFailed("the reference returns no tensor, and changes none")
    work = [(sizes, sample.work.flops) for sizes, sample in samples]
    flops = fit(depends_on(explorer, work), work) if first.work.flops else None
    places = [i for i, found in enumerate(inputs) if found.name in prober.held]
    return Inferred(inputs, outputs, first.results, explorer.sizes, prober.ranges, places, flops)


def main(path: str) -> None:
    """Replaces the question in the file with its answer, or with an exception."""
    with open(path, "rb") as file:
        question = pickle.load(file)
    answer: Inferred | Error
    try:
        answer = infer(question)
    except Exception as error:
        answer = raised(error, "while tlbench was working out the op")
    with open(path, "wb") as file:
        pickle.dump(answer, file)
