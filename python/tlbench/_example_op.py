"""The op of a reference and an example, and its backward, as the dicts that an op's file has."""

import operator
import pickle
from collections.abc import Mapping
from typing import Any

from . import _arrays
from ._calling import Gradients
from ._errors import Error, ReferenceFailed, UsageError
from ._example import free_name
from ._inference import Inferred, Question
from ._program import run_script
from ._sending import Parcel
from ._staging import Stage

INFER = "import sys, tlbench._inference; tlbench._inference.main(sys.argv[1])"
MOST_TENSORS, MOST_OF_A_ROLE = 16, 12
TOP_OF_A_MATRIX, USUAL_TOP = 8192, 1024  # of the sizes that are tried, whatever the example has
SHARED_WITH_BACKWARD = ("tolerance", "half_tolerance", "roundoffs", "patterns", "advisory_patterns")


def infer(question: Question, stage: Stage, modules: list[str]) -> Inferred:
    path = stage.folder / "question"
    path.write_bytes(pickle.dumps(question))
    ended = run_script(INFER, [str(path)], modules)
    if ended.code:
        how = f"was ended by signal {-ended.code}" if ended.code < 0 else "ended its process"
        raise ReferenceFailed(f"the reference {how}\n{ended.errors[-2000:]}".rstrip())
    answer: Inferred | Error = pickle.loads(path.read_bytes())
    path.unlink()
    if isinstance(answer, Error):
        raise answer
    return answer


def case_dtype(found: Inferred) -> str:
    """Tensors of this dtype follow the case's."""
    dtypes = [*(t.dtype for t in found.inputs), *(t.dtype for t in found.outputs)]
    usual = [d for d in dtypes if d in ("float32", "float64", *_arrays.HALVES)]
    return (usual or dtypes)[0]


def shape_text(found: Inferred, dtype: str, dims: list[str]) -> str:
    text = ", ".join(dims) or "1"
    return text if dtype == case_dtype(found) else f"{dtype}[{text}]"


def common_part(found: Inferred, dtypes: list[str], chosen: Mapping[str, Any]) -> dict[str, Any]:
    varying = {name: size for name, size in found.sizes.items() if size.varies}
    for name in varying.keys() & chosen.keys():
        varying[name].most = None  # the caller knows what it can afford
    example = {name: size.value for name, size in varying.items()}
    rules = [rule for name, size in varying.items() for rule in size.requirements(name)]
    highest_rank = max(len(t.dims) for t in found.inputs)
    top = TOP_OF_A_MATRIX if highest_rank <= 2 else USUAL_TOP
    op = {
        "dtypes": dtypes or [case_dtype(found)],
        "inputs": {t.name: shape_text(found, t.dtype, t.dims) for t in found.inputs},
        "sizes": {n: sorted({s.value, min(top, s.most or top)}) for n, s in varying.items()},
        "derived": {name: size.value for name, size in found.sizes.items() if not size.varies},
        "require": " && ".join(rules),
        "ranges": found.ranges,
        "weights": [
            t.name for t in found.inputs if len(t.dims) < highest_rank and _arrays.is_float(t.dtype)
        ],
        "example": example,
        "edge_cases": [example] if example else [],
    }
    return {key: value for key, value in op.items() if value}


def forward_op(name: str, found: Inferred, common: dict[str, Any]) -> dict[str, Any]:
    outputs = {t.name: shape_text(found, t.dtype, t.dims) for t in found.outputs}
    updated = [found.inputs[i].name for i in found.results.updated]
    outputs |= {tensor: common["inputs"][tensor] for tensor in updated}
    return {"name": name, **common, "outputs": outputs, "flops": found.flops or 0}


def differentiated(found: Inferred, arrays: str) -> list[int]:
    """The inputs that need a gradient in the example, or else all the floats."""
    if arrays not in ("torch", "jax"):
        raise UsageError(f"backward=True needs PyTorch or JAX, but the arrays are {arrays}'s")
    if found.results.updated:
        raise UsageError("backward=True is not for a reference that changes its inputs")
    floats = [i for i, t in enumerate(found.inputs) if _arrays.is_float(t.dtype)]
    return [i for i in floats if found.inputs[i].needs_gradient] or floats


def pair_weights(reference: Parcel, function: Parcel) -> dict[int, int]:
    """For each weight of the reference, the function's that is the same or has the same values."""
    pairs: dict[int, int] = {}
    wanted, own = ([*map(p.torch.as_sent, p.torch.weights)] for p in (reference, function))
    for is_same in (operator.is_, has_same_values):
        for i, weight in enumerate(wanted):
            free = (j for j in range(len(own)) if j not in pairs.values() and i not in pairs)
            if (match := next((j for j in free if is_same(weight, own[j])), None)) is not None:
                pairs[i] = match
    return pairs


def has_same_values(a: Any, b: Any) -> bool:
    return bool(a.shape == b.shape and a.dtype == b.dtype and a.cpu().equal(b.cpu()))


def backward_op(
    forward: dict[str, Any], found: Inferred, sources: list[int], weights: dict[int, Any]
) -> tuple[dict[str, Any], Gradients]:
    """`weights` are those of the reference that get a gradient, by their places among its own."""
    taken = [*forward["inputs"], *found.sizes]

    def gradient_name(name: str) -> str:
        taken.append(free_name(f"d{name}", taken))
        return taken[-1]

    floats = [t.name for t in found.outputs if _arrays.is_float(t.dtype)]
    incoming = {gradient_name(name): forward["outputs"][name] for name in floats}
    outputs = {
        gradient_name(found.inputs[i].name): forward["inputs"][found.inputs[i].name]
        for i in sources
    }
    room = min(MOST_TENSORS - len(forward["inputs"]) - len(incoming), MOST_OF_A_ROLE) - len(outputs)
    shapes = {f"weight{n}": list(w.shape) for n, w in enumerate(weights.values())}
    dtypes = [_arrays.dtype_name(weight.dtype) for weight in weights.values()]
    if joins := len(weights) > room:
        shapes = {"weights": [sum(weight.numel() for weight in weights.values())]}
    for (name, shape), dtype in zip(shapes.items(), dtypes, strict=False):
        outputs[gradient_name(name)] = shape_text(found, dtype, list(map(str, shape)))
    if not incoming or not outputs:
        raise UsageError("backward=True needs a float output, and a float input or a weight")
    op = forward | {
        "name": f"{forward['name']}_backward",
        "inputs": forward["inputs"] | incoming,
        "outputs": outputs,
        "weights": [*forward.get("weights", []), *incoming],
        "flops": f"3 * ({forward['flops']})",  # the forward runs too
    }
    return op, Gradients(sources, list(weights), joins)
