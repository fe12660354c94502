"""Calls an answer as its benchmark would. problem_op.py describes the call."""

from __future__ import annotations

import functools
import os
from typing import Any

from answer_conduct import Conduct
from answer_forms import Request, open_answer
from answer_streams import Streams
from kernel_device import Device
from kernel_errors import Mistake


def use_full_precision(torch: Any) -> None:
    """An answer that wants less must ask for it, as one in CUDA would have to."""
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    if hasattr(torch.nn.functional, "scaled_dot_product_attention"):  # both came with PyTorch 2
        torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def argument(slot: dict[str, Any], given: Any) -> Any:
    if slot["kind"] == "constant":
        return slot["value"]
    value, dtype = next(given), slot["dtype"]
    if slot["kind"] == "scalar":
        return bool(value) if dtype == "bool" else int(value) if "int" in dtype else value
    return value.view(value.shape if slot["dims"] else ())  # the answer may reshape its own


class AnswerHost:
    def __init__(self, request: Request, device: Device, call: dict[str, Any]) -> None:
        self.torch, self.call = device.torch, call
        is_on_card = device.place.type == "cuda"
        self.shapes_seen: set[Any] = set()
        use_full_precision(self.torch)
        if is_on_card:
            self.torch.cuda.set_device(device.place)
        is_solution = request["path"].lower().endswith(".json") and request["cache"]
        folder = request["cache"] if is_solution else os.path.dirname(request["path"])
        self.conduct = Conduct(self.torch, folder)
        self.streams = Streams(self.torch) if is_on_card else None
        self.answer = open_answer(request, device, call)

    def results(self, returned: Any, outputs: list[Any]) -> list[Any]:
        if isinstance(returned, dict):
            returned = [returned.get(slot["name"]) for slot in self.call["outputs"]]
        values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
        if len(values) != len(outputs):
            raise Mistake(f"it returned {len(values)} values for {len(outputs)} outputs")
        for i, value in enumerate(values):
            name, shape = self.call["outputs"][i]["name"], list(outputs[i].shape)
            if not self.torch.is_tensor(value):
                raise Mistake(f"it returned {type(value).__name__} for the tensor {name}")
            self.conduct.check_plain(value)
            if list(value.shape) != shape:
                raise Mistake(f"it returned the shape {list(value.shape)} for {name}, not {shape}")
        return values

    def run(self, function: Any, inputs: list[Any], outputs: list[Any]) -> list[Any]:
        with self.torch.no_grad():
            if not self.answer.takes_outputs:
                return self.results(function(*inputs), outputs)
            function(*inputs, *outputs)
        return outputs

    def __call__(self, *args: Any) -> list[Any] | None:
        given = iter(args)
        inputs = [argument(slot, given) for slot in self.call["inputs"]]
        outputs = [argument(slot, given) for slot in self.call["outputs"]]
        is_varied = next(given, False) and self.answer.varied is not None
        function = self.answer.varied if is_varied else self.answer.function
        shapes = tuple(getattr(value, "shape", None) for value in args)
        if self.streams and shapes not in self.shapes_seen:  # a shape's first call is not timed
            outputs = self.streams.watch(functools.partial(self.run, function), inputs, outputs)
            self.shapes_seen.add(shapes)
        else:
            outputs = self.run(function, inputs, outputs)
        self.conduct.check_tools()
        self.conduct.check_threads()
        return None if self.answer.takes_outputs else outputs
