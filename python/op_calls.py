"""Calling the functions of an op's file, and checking what they return."""

from __future__ import annotations

import functools
import inspect
import math
import random
from typing import Any

from op_arrays import Arrays, Tensor, narrow_float
from op_mistakes import Mistake, as_map, check_names
from op_nans import call_with_numpy, call_with_torch
from op_products import in_any_order

Answer = dict[str, Any]


@functools.cache
def names_taken(function: Any) -> frozenset[str] | None:
    """None for a function that takes any."""
    taken = inspect.signature(function).parameters
    return None if any(p.kind is p.VAR_KEYWORD for p in taken.values()) else frozenset(taken)


def call_by_name(function: Any, offered: dict[str, Any]) -> Any:
    taken = names_taken(function)
    return function(**{n: value for n, value in offered.items() if taken is None or n in taken})


def call_in(mode: Any, function: Any, arguments: dict[str, Any]) -> Any:
    with mode:
        return function(arguments)


def by_name(returned: Any, *orders: list[str]) -> dict[str, Any]:
    """Names what a function has returned, by the first of `orders` that is as long. The first
    order has every name."""
    if not isinstance(returned, dict):
        several = isinstance(returned, tuple) or (type(returned) is list and len(orders[0]) > 1)
        values = returned if several else (returned,)
        names = next((order for order in orders if len(order) == len(values)), None)
        if names is None:
            raise Mistake(f"returned {len(values)} values, not {', '.join(orders[0])}")
        returned = {name: values[i] for i, name in enumerate(names)}
    check_names("returned a dict whose key", returned, orders[0])
    return {name: value for name, value in returned.items() if value is not None}


class Caller:
    """Answers a request with the method of its function's name. An answer's "given" names the
    tensors that were written."""

    def __init__(self, functions: dict[str, Any], torch: Any) -> None:
        self.functions = functions
        self.torch = torch
        self.arrays = Arrays(torch)
        self.verified: list[str] | None = None if "verify" in functions else []
        self.request: dict[str, Any] = {}
        self.inputs: dict[str, Tensor] = {}
        self.outputs: dict[str, Tensor] = {}

    def answer(self, request: dict[str, Any]) -> Answer:
        self.request = request
        self.arrays.lay_out(request["tensors"])
        self.inputs = {t["name"]: t for t in request["tensors"] if t["is_input"]}
        self.outputs = {t["name"]: t for t in request["tensors"] if not t["is_input"]}
        if self.torch:
            is_wide = request["precision"] == "f64"
            self.torch.set_default_dtype(self.torch.float64 if is_wide else self.torch.float32)
        answer: Answer = getattr(self, request["function"])()
        return answer

    def offered(self) -> dict[str, Any]:
        precision = self.request["precision"]
        tensors = {name: self.arrays.argument(t, precision) for name, t in self.inputs.items()}
        return {**tensors, **self.request["params"]}

    def call(self, name: str, **further: Any) -> Any:
        function = functools.partial(call_by_name, self.functions[name])
        arguments = {**self.offered(), **further}
        if self.torch and self.request["precision"] == "f32":
            function = functools.partial(call_in, in_any_order(self.torch), function)
        if not self.request["refuses_nans"]:
            return function(arguments)
        if self.torch:
            return call_with_torch(self.torch, function, arguments)
        return call_with_numpy(self.arrays.np, function, arguments)

    def judge(self) -> dict[str, Any]:
        """What verify() makes of the outputs that lie in the shared memory."""
        further = {name: self.arrays.argument(t) for name, t in self.outputs.items()}
        for name in self.inputs.keys() & self.outputs.keys():
            further[f"{name}_before"] = self.arrays.argument(self.inputs[name])
        verdicts = as_map("what verify() returns", self.call("verify", **further))
        check_names("verify() returned a dict whose key", verdicts, self.outputs)
        if not verdicts:
            raise Mistake("verify() returned an empty dict, so it judges nothing")
        return verdicts

    def find_verified(self) -> list[str]:
        """Only a call tells which outputs verify() judges. Zeros are valid indices, at least."""
        if self.verified is None:
            for tensor in self.outputs.values():
                tensor["array"][...] = 0
            self.verified = list(self.judge())
        return self.verified

    def check_precision(self, values: dict[str, Any], needed: list[str]) -> None:
        floats = [name for name in needed if self.outputs[name]["is_float"]]
        for name in floats:
            narrow = narrow_float(values[name])
            if narrow and self.request["precision"] == "f64":
                raise Mistake(f"gave {name} as {narrow}; a reference must compute in float64")
            if not narrow and self.request["precision"] != "f64":
                raise Mistake(f"computes {name} in float64 whatever it is given")

    def reference(self) -> Answer:
        verified = self.find_verified()
        needed = [name for name in self.outputs if name not in verified]
        values: dict[str, Any] = {}
        if "reference" in self.functions:
            values = by_name(self.call("reference"), list(self.outputs), needed)
        for name in needed:
            if name not in values:
                also = ", and verify() does not judge it" if verified else ""
                what = "returned nothing" if "reference" in self.functions else "is missing"
                raise Mistake(f"{what} for {name}{also}")
        self.check_precision(values, needed)
        for name, value in values.items():
            self.arrays.store(self.outputs[name], value)
        return {"given": list(values), "verified": verified}

    def scale(self) -> Answer:
        needed = [name for name in self.outputs if name not in (self.verified or [])]
        values = by_name(self.call("scale"), list(self.outputs), needed)
        for name, value in values.items():
            self.arrays.store(self.outputs[name], value, may_broadcast=True)
        return {"given": list(values)}

    def verify(self) -> Answer:
        verdicts = self.judge()
        if set(verdicts) != set(self.verified or []):
            raise Mistake("judges other outputs than it did before")
        for name, verdict in verdicts.items():
            self.arrays.store_mask(self.outputs[name], verdict)
        return {"given": list(verdicts)}

    def adjust(self) -> Answer:
        np, seed = self.arrays.np, self.request["seed"]
        random.seed(seed)
        np.random.seed(seed % 2**32)
        if self.torch:
            self.torch.default_generator.manual_seed(seed)
        returned = self.call("adjust", rng=np.random.default_rng(seed))
        values = by_name(as_map("what adjust() returns", returned), list(self.inputs))
        # One input may be a view of another that is written first.
        copies = {name: self.arrays.as_array(name, value).copy() for name, value in values.items()}
        for name, value in copies.items():
            self.arrays.store(self.inputs[name], value)
        return {"given": list(self.inputs)}

    def unused(self) -> Answer:
        masks = by_name(as_map("what unused() returns", self.call("unused")), list(self.inputs))
        for name, mask in masks.items():
            self.arrays.store_mask(self.inputs[name], mask)
        return {"given": list(masks)}

    def amount(self, name: str) -> Answer:
        array = self.arrays.as_array("its result", self.call(name))
        if array.size != 1 or not 0 <= array.item() < math.inf:
            raise Mistake("must return one finite number of at least 0")
        return {"amount": float(array.item())}

    def flops(self) -> Answer:
        return self.amount("flops")

    def bytes(self) -> Answer:
        return self.amount("bytes")
