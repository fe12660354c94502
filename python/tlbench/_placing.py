"""Where a function runs, and with what, unless the caller says."""

import importlib
import importlib.util
import os
import sys

from . import _arrays
from ._errors import UsageError
from ._sending import Parcel


def choose_arrays(named: str | None, of_example: str | None) -> str:
    has_torch = "torch" in sys.modules or importlib.util.find_spec("torch")
    arrays = named or of_example or ("torch" if has_torch else "numpy")
    if arrays not in _arrays.KINDS:
        raise UsageError(f"arrays is '{arrays}', which is none of {', '.join(_arrays.KINDS)}")
    if not importlib.util.find_spec(arrays):
        raise UsageError(f"arrays is '{arrays}', which {sys.executable} does not have")
    return arrays


def usual_device(arrays: str) -> str:
    library = importlib.import_module(arrays)
    if arrays == "torch" and library.cuda.is_available():
        return f"cuda:{library.cuda.current_device() if library.cuda.is_initialized() else 0}"
    on_card = arrays == "cupy" or (arrays == "jax" and library.default_backend() == "gpu")
    return "cuda:0" if on_card else "cpu:0"


def needs_card(parcel: Parcel) -> bool:
    return parcel.torch.has_triton and os.environ.get("TRITON_INTERPRET") != "1"


def choose_device(parcels: list[Parcel], arrays: str, of_example: str | None) -> str | None:
    """That of the example, else that of the weights, else the best. None leaves Triton to the
    program, which has the simulator where there is no card."""
    tensors = [tensor for parcel in parcels for tensor in parcel.torch.tensors if tensor.ndim]
    device = of_example or max(map(_arrays.device_of, tensors), default=None)
    if any(map(needs_card, parcels)):
        return device if device != "cpu:0" else None
    return device or usual_device(arrays)


def libraries(parcels: list[Parcel], kinds: list[str], backward: bool) -> list[str]:
    """What the workers would be slow to import."""
    modules = ["numpy", "tlbench._inference", *(_arrays.KINDS[kind][0] for kind in kinds)]
    modules += ["triton", "triton.language"] * any(parcel.torch.has_triton for parcel in parcels)
    if "torch" in kinds:
        modules += ["torch.fx.experimental.symbolic_shapes"] * backward
        if any(parcel.torch.has_compiled or parcel.torch.has_operators for parcel in parcels):
            modules.append("torch._dynamo")
    return modules
