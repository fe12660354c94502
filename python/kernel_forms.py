"""From a request to the function that is called, for each form that a kernel in Python can have."""

from __future__ import annotations

import functools
import json
import sys
from collections.abc import Callable
from typing import Any

from answer_conduct import AllOrNothing
from answer_host import AnswerHost
from kernel_device import Device
from kernel_errors import Unavailable
from kernel_extension import extension_of, has_foreign_code, load_extension
from triton_card import Card, describe_card, needs_real_card, pretence
from triton_driver import Driver

Request = dict[str, Any]
Loader = Callable[[Request], Any]


class Simulation:
    """One for a worker, since it changes Triton and PyTorch for good."""

    def __init__(self, arch: str, device: Device) -> None:
        card = Card(arch)
        Driver(card, device)
        describe_card(device.torch, card)
        self.mode = pretence(device.torch)

    def call(self, function: Any, *args: Any) -> Any:
        try:
            with self.mode():
                return function(*args)
        except Exception as error:
            if needs_real_card(error):
                raise Unavailable(f"it needs a real card: {error}") from None
            raise


SIMULATIONS: list[Simulation] = []


def load(request: Request, device: Device, run_file: Loader, call: str) -> Any:
    if call:
        return AnswerHost(request, device, json.loads(call))
    if request["path"].lower().endswith(".py"):
        return run_file(request)
    wanted = extension_of(request, request["entry"], request["options"])
    return load_extension(wanted, device, request["cache"])


def open_kernel(request: Request, device: Device, run_file: Loader) -> Any:
    """`run_file` gives the entry of a plain Python file."""
    calls = [word.partition("=")[2] for word in request["options"] if word.startswith("--problem=")]
    call, modules = "".join(calls), set(sys.modules)
    if request["backend"] == "sim":
        if not SIMULATIONS:
            SIMULATIONS.append(Simulation(request["macros"].get("TLBENCH_ARCH", "sm_90"), device))
        loaded = SIMULATIONS[0].call(load, request, device, run_file, call)
        function = functools.partial(SIMULATIONS[0].call, loaded)
    else:
        function = load(request, device, run_file, call)
    if request["backend"] == "cuda" and type(device) is Device:
        device.keeps_default_stream |= bool(call) or has_foreign_code(device.torch, modules)
    return AllOrNothing(function) if call else function
