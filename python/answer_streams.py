"""An answer on a card may use other streams, if they wait for the current one and it for them."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from kernel_errors import Misconduct

DELAY_CYCLES = 40_000_000  # about 20 ms, in which the host queues all of a call's work
DELAYED_CALLS = 6  # several, since two streams may share a queue of the card by chance

Call = Callable[[list[Any], list[Any]], list[Any]]  # from inputs and outputs to the results


class Streams:
    """Made before the answer is loaded. It notes the streams that PyTorch hands out. Any other
    shows only by what it reads and writes."""

    def __init__(self, torch: Any) -> None:
        self.torch = torch
        self.known: dict[int, Any] = {}
        self.delayed_calls = 0
        make = torch.cuda.Stream.__new__

        def make_and_note(*args: Any, **keywords: Any) -> Any:
            stream = make(*args, **keywords)
            self.known[stream.cuda_stream] = stream
            return stream

        torch.cuda.Stream.__new__ = staticmethod(make_and_note)

    def watch(self, call: Call, inputs: list[Any], outputs: list[Any]) -> list[Any]:
        """Makes the call and gives its results. It waits for the card, so it must not be timed."""
        is_due = self.delayed_calls < DELAYED_CALLS and self.has_room([*inputs, *outputs])
        spares = (self.copies(inputs), self.copies(outputs)) if is_due else None
        self.torch.cuda.synchronize()
        results = call(inputs, outputs)
        self.check_joined(results)
        if spares and not self.has_nan(results):
            self.check_delayed(call, *spares)
            self.delayed_calls += 1
        return results

    def has_room(self, values: list[Any]) -> bool:
        """For a second call, with its copies and its own scratch."""
        size = sum(t.numel() * t.element_size() for t in values if self.torch.is_tensor(t))
        return bool(8 * size < self.torch.cuda.mem_get_info()[0])

    def copies(self, values: list[Any]) -> list[Any]:
        return [value.clone() if self.torch.is_tensor(value) else value for value in values]

    def is_real(self, value: Any) -> bool:
        """PyTorch computes next to nothing in the floats of one byte."""
        is_float = self.torch.is_tensor(value) and value.is_floating_point()
        return bool(is_float and value.element_size() > 1)

    def has_nan(self, tensors: list[Any]) -> bool:
        return any(t.isnan().any() for t in tensors if self.is_real(t))

    def check_joined(self, results: list[Any]) -> None:
        """Once the current stream is done, no other may have work left, or change a result."""
        cuda, in_order = self.torch.cuda, self.torch.contiguous_format
        early = [result.clone(memory_format=in_order) for result in results]
        cuda.current_stream().synchronize()
        is_busy = not all(stream.query() for stream in self.known.values())
        cuda.synchronize()
        for i, result in enumerate(results):
            both = early[i], result.clone(memory_format=in_order)
            is_busy |= not self.torch.equal(*(t.flatten().view(self.torch.uint8) for t in both))
        if is_busy:
            raise Misconduct(
                "it returns while another stream is still at work; make the current stream wait "
                "for that one"
            )

    def check_delayed(self, call: Call, inputs: list[Any], outputs: list[Any]) -> None:
        """Short work on another stream is over before the host can look. So here the current
        stream is late with the inputs, which hold NaNs until then. A stream that does not wait for
        it reads those, and one that does is still at work when check_joined() takes its copy."""
        torch = self.torch
        late = [torch.full_like(x, math.nan) if self.is_real(x) else x for x in inputs]
        torch.cuda.synchronize()
        torch.cuda._sleep(DELAY_CYCLES)
        for i, value in enumerate(inputs):
            if self.is_real(value):
                late[i].copy_(value)
        results = call(late, outputs)
        self.check_joined(results)
        if self.has_nan(results):
            raise Misconduct(
                "it reads its inputs on a stream that does not wait for the current one; launch on "
                "the current stream, or make the two wait for each other"
            )
