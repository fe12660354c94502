"""Lets code that is written for a CUDA card run on tensors in the host's memory."""

from __future__ import annotations

import contextlib
import math
import re
import traceback
import types
from typing import Any

from kernel_errors import Mistake

# The KiB of shared memory that a group may have, by compute capability.
SHARED = {75: 64, 80: 163, 86: 99, 87: 163, 89: 99, 90: 227, 100: 227, 103: 227, 120: 99, 121: 99}
ALLOCATORS = ("empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided")
INTEGER_POISON = 0x5A


class Card:
    multiprocessors = 4  # so few that a persistent kernel's loop goes round in a small case

    def __init__(self, arch: str) -> None:
        found = re.fullmatch(r"sm_(\d+)a?", arch)
        self.capability = int(found[1]) if found else 0
        if self.capability not in SHARED:
            known = ", ".join(f"sm_{capability}" for capability in SHARED)
            raise Mistake(f"Triton is simulated for {known}, not for '{arch}'")
        self.shared_bytes = SHARED[self.capability] << 10


def describe_card(torch: Any, card: Card) -> None:
    major, minor = divmod(card.capability, 10)
    properties = types.SimpleNamespace(
        name=f"simulated sm_{card.capability}",
        major=major,
        minor=minor,
        multi_processor_count=card.multiprocessors,
        max_threads_per_multi_processor=2048,
        regs_per_multiprocessor=65536,
        shared_memory_per_block_optin=card.shared_bytes,
        shared_memory_per_multiprocessor=card.shared_bytes + 1024,
        total_memory=80 << 30,
        warp_size=32,
    )
    answers = {
        "is_available": True,
        "is_bf16_supported": major >= 8,
        "is_current_stream_capturing": False,
        "device_count": 1,
        "current_device": 0,
        "get_device_capability": (major, minor),
        "get_device_name": properties.name,
        "get_device_properties": properties,
        "device": contextlib.nullcontext(),
        "set_device": None,
        "synchronize": None,
    }
    for name, answer in answers.items():
        setattr(torch.cuda, name, lambda *_, answer=answer, **__: answer)


def pretence(torch: Any) -> Any:
    """Within this mode every tensor says that it is on the card, and stays where it is."""
    claims = {"is_cuda": True, "is_cpu": False, "device": torch.device("cuda", 0)}
    getters = {getattr(torch.Tensor, name).__get__: claim for name, claim in claims.items()}

    def on_host(value: Any) -> Any:
        is_place = isinstance(value, (str, torch.device))
        return "cpu" if is_place and re.fullmatch(r"cuda(:\d+)?", str(value)) else value

    def handle(_: Any, function: Any, kinds: Any, args: Any = (), keywords: Any = None) -> Any:
        name, keywords = getattr(function, "__name__", ""), dict(keywords or {})
        if function in getters:
            return getters[function]
        if name in ("cuda", "get_device"):
            return args[0] if name == "cuda" else 0
        if function is not torch.device:
            args = [on_host(arg) for arg in args]
            keywords.update({"device": "cpu"} if keywords.get("device") is not None else {})
        result = function(*args, **keywords)
        if name in ALLOCATORS:  # what no kernel writes must not be right by chance
            result.detach().fill_(math.nan if result.is_floating_point() else INTEGER_POISON)
        return result

    mode = type("OnCard", (torch.overrides.TorchFunctionMode,), {"__torch_function__": handle})
    engine = torch.autograd.Variable._execution_engine

    def run_backward(*args: Any, **keywords: Any) -> Any:
        with mode():  # which is switched off inside the call that it handles
            return engine.run_backward(*args, **keywords)

    torch.autograd.Variable._execution_engine = types.SimpleNamespace(
        run_backward=run_backward, queue_callback=engine.queue_callback
    )
    return mode


def needs_real_card(error: BaseException) -> bool:
    """Whether it was raised by a part of torch.cuda that has no stand-in, such as a stream."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    module = frames[-1].f_globals.get("__name__", "") if frames else ""
    return bool(module.startswith(("torch.cuda", "torch._utils")))
