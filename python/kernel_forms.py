"""From a request to the function that is called, for each form that a kernel in Python can have."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kernel_device import Device
from kernel_errors import Unavailable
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


def open_kernel(request: Request, device: Device, run_file: Loader) -> Any:
    """`run_file` gives the entry of a plain Python file."""
    if request["backend"] != "sim":
        return run_file(request)
    if not SIMULATIONS:
        SIMULATIONS.append(Simulation(request["macros"].get("TLBENCH_ARCH", "sm_90"), device))
    function = SIMULATIONS[0].call(run_file, request)
    return lambda *args: SIMULATIONS[0].call(function, *args)
