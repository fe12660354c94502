"""Gives other values to the weights that still have one value throughout, alike in the reference
and in the functions. The caller's own tensors stay as they are."""

import sys
from dataclasses import dataclass, field
from typing import Any

from ._sending import Parcel
from ._weights import (
    Constant,
    constant_of,
    is_float_tensor,
    other_values,
    pair_constants,
    some_of,
    tensors_of,
)


@dataclass
class Variation:
    values: dict[int, Any] = field(default_factory=dict)  # by the id of the caller's tensor
    remarks: list[str] = field(default_factory=list)


class Holdings:
    """The float tensors of a parcel, by their ids."""

    def __init__(self, torch: Any, parcel: Parcel) -> None:
        self.tensors = {id(t): t for t in parcel.torch.tensors if is_float_tensor(torch, t)}
        places: dict[int, tuple[str, Any]] = {}
        for module in parcel.torch.modules:
            for name, owner, tensor in tensors_of(torch, module):
                places.setdefault(id(tensor), (name, owner))
        self.constants: dict[int, Constant] = {}
        self.weights: list[int] = []  # those of the constants that training would change
        for key, tensor in self.tensors.items():
            name, owner = places.get(key, ("", None))
            if found := constant_of(tensor.detach()):
                found = self.constants[key] = found.held_as(torch, name, owner, tensor)
                if found.is_parameter or (found.is_statistic and not owner.training):
                    self.weights.append(key)


def is_alias(a: Any, b: Any) -> bool:
    return bool(a.data_ptr() == b.data_ptr() and a.numel() == b.numel() and a.device == b.device)


def is_copy(a: Any, b: Any) -> bool:
    """Be it rounded to another dtype."""
    narrow = min(a.dtype, b.dtype, key=lambda dtype: a.new_empty(0, dtype=dtype).element_size())
    return bool(a.shape == b.shape and a.to("cpu", narrow).equal(b.to("cpu", narrow)))


def counterparts(reference: Holdings, function: Holdings) -> dict[int, int] | None:
    """For the function's constants, the reference's. None if it has a tensor of its own, into which
    it may have folded a weight."""
    found = {
        own: key
        for own in function.constants
        for key in reference.constants
        if is_alias(function.tensors[own], reference.tensors[key])
    }
    wanted = {k: c for k, c in reference.constants.items() if k not in found.values()}
    offered = {k: c for k, c in function.constants.items() if k not in found}
    found |= {own: key for key, own in pair_constants(wanted, offered).items()}
    drawn = [t for key, t in reference.tensors.items() if key not in reference.constants]
    for own, tensor in function.tensors.items():
        if own not in found and not any(is_copy(tensor, other) for other in drawn):
            return None
    return found


def vary_weights(reference: Parcel, functions: list[Parcel]) -> Variation:
    torch, variation = sys.modules.get("torch"), Variation()
    given = Holdings(torch, reference) if torch else None
    if not given or not given.weights:
        return variation
    pairs = [counterparts(given, Holdings(torch, parcel)) or {} for parcel in functions]
    varied, kept = [], []
    for seed, key in enumerate(given.weights):
        weight = given.constants[key]
        # A function may hold a single number as a float, which is no tensor.
        if given.tensors[key].numel() > 1 and all(key in found.values() for found in pairs):
            owns = [own for found in pairs for own in found if found[own] == key]
            variation.values |= dict.fromkeys([key, *owns], other_values(torch, weight, seed))
            varied.append(weight.name or "a parameter")
        else:
            kept.append(weight.name or "a parameter")
    if varied:
        variation.remarks.append(f"  with other values than the initial ones: {some_of(varied)}")
    if kept:
        variation.remarks.append(
            f"not covered: other values of {some_of(kept)} than the initial ones, at which a "
            "function that ignores them is right too; give them others before you build yours"
        )
    return variation
