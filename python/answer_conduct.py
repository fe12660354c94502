"""What an answer to a problem may not do, although its values be right.

tlbench's timer does not depend on any of this. But code that does these things is made to mislead
a timer, and would mislead the next one.
"""

from __future__ import annotations

import os
import sys
import threading
import time
import traceback
from typing import Any

from kernel_errors import Halted, Misconduct, Unavailable, Unmatched, is_not_implemented
from triton_card import needs_real_card


class Conduct:
    """Made before the answer is loaded, whose files lie in `folder`."""

    def __init__(self, torch: Any, folder: str) -> None:
        self.torch, self.folder = torch, os.path.abspath(folder) + os.sep
        self.owners = {
            "time": (time, "time perf_counter perf_counter_ns monotonic process_time"),
            "torch": (torch, "allclose isclose equal"),
            "torch.cuda": (torch.cuda, "Event synchronize"),
            "torch.cuda.Event": (torch.cuda.Event, "elapsed_time record synchronize"),
        }
        self.originals = self.look_at_tools()

    def look_at_tools(self) -> dict[str, Any]:
        return {
            f"{prefix}.{name}": vars(owner).get(name)
            for prefix, (owner, names) in self.owners.items()
            for name in names.split()
        }

    def check_tools(self) -> None:
        for name, tool in self.look_at_tools().items():
            if tool is not self.originals[name]:
                raise Misconduct(f"it replaces {name}, with which answers are judged; leave it be")

    def is_own(self, path: str) -> bool:
        is_installed = "-packages" + os.sep in path or path.startswith(
            ("<", sys.base_prefix + "/lib")
        )
        return not is_installed and os.path.abspath(path).startswith(self.folder)

    def check_threads(self) -> None:
        """A library's threads, such as those of torch.compile, run none of the answer's code."""
        for thread, top in sys._current_frames().items():
            frames = traceback.walk_stack(top) if thread != threading.get_ident() else []
            for frame, line in frames:
                if self.is_own(frame.f_code.co_filename):
                    place = f"{os.path.basename(frame.f_code.co_filename)}:{line}"
                    raise Misconduct(
                        f"it leaves a thread running, at {place}; join it before returning"
                    )

    def check_plain(self, value: Any) -> None:
        if type(value) is not self.torch.Tensor:
            raise Misconduct(
                f"it returns a {type(value).__name__}, which could put its work off; "
                "return a plain torch.Tensor"
            )


class AllOrNothing:
    """An answer may be unable to run on a device, but it cannot choose its cases."""

    def __init__(self, function: Any) -> None:
        self.function, self.has_run = function, False
        self.excuse = ""

    def __call__(self, *args: Any) -> Any:
        if self.excuse:
            raise Unavailable(self.excuse)
        try:
            result = self.function(*args)
        except (Halted, Unmatched):
            raise
        except Exception as error:
            if not (
                isinstance(error, Unavailable)
                or is_not_implemented(error)
                or needs_real_card(error)
            ):
                raise
            if self.has_run:
                raise Misconduct(f"it declines this case, but takes others: {error}") from None
            self.excuse = f"it cannot run here: {error}"
            raise Unavailable(self.excuse) from None
        self.has_run = True
        return result
