"""Writes the files through which the program sees functions: kernels with headers, and ops."""

import os
import pickle
import pprint
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from ._adapters import Binding
from ._flags import header_value
from ._sending import Parcel

PREFIX = "tlbench-functions-"
KEPT_SECONDS = 2 * 24 * 3600
KERNEL = """# tlbench
{header}
{imports}import tlbench._adapters

__package__ = "tlbench"  # so that tracebacks leave this file out
_call = tlbench._adapters.kernel(__file__)  # {digest}


def launch({parameters}):
    return _call({parameters})
"""
OP = """{imports}import tlbench._adapters

OP = {op}
_op = tlbench._adapters.Op(__file__, OP)  # {digest}
reference = _op.reference
"""


def name_of(function: Any) -> str:
    function = getattr(function, "_orig_mod", getattr(function, "func", function))
    name = getattr(function, "__name__", getattr(function, "_name", type(function).__name__))
    return str(name).strip("<>")


def remove_old_stages() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        try:
            status = folder.lstat()
        except FileNotFoundError:
            continue
        if status.st_uid == os.getuid() and status.st_mtime < time.time() - KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


class Stage:
    """One command's folder. It is kept for a while after a failure, so that its case can be run."""

    def __init__(self) -> None:
        remove_old_stages()
        self.folder = Path(tempfile.mkdtemp(prefix=PREFIX))
        self.taken = {"tlbench", "torch", "triton"}  # a file must not hide what the others import

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def file_of(self, kernel: str) -> str:
        return str(self.folder / f"{kernel.removesuffix('()')}.py")

    def without_paths(self, text: str) -> str:
        """A place in one of these files means nothing to the caller."""
        folder, names = re.escape(str(self.folder)), "|".join(self.taken)
        return re.sub(rf"({folder}|\.\.\.)/({names})\.py(:\d+)?: ", "", text)

    def store(self, parcel: Parcel) -> str:
        """Returns its file's name, which follows from its contents, as the kernels' hashes do."""
        name = f"{sha256(parcel.bytes).hexdigest()[:32]}.parcel"
        (self.folder / name).write_bytes(parcel.bytes)
        return name

    def write(self, name: str, text: str, binding: Binding) -> str:
        name = re.sub(r"\W", "_", name, flags=re.ASCII)
        stem, count = name, 1
        while name in self.taken:
            count += 1
            name = f"{stem}_{count}"
        self.taken.add(name)
        (self.folder / f"{name}.binding").write_bytes(pickle.dumps(binding))
        (self.folder / f"{name}.py").write_text(text, "utf-8")
        return str(self.folder / f"{name}.py")

    def kernel(
        self,
        name: str,
        header: Mapping[str, Any],
        parameters: Iterable[str],
        binding: Binding,
        uses_triton: bool,
    ) -> str:
        """Returns the name by which the program finds it, given TLBENCH_FUNCTIONS."""
        text = KERNEL.format(
            header="\n".join(f"# {key}: {header_value(value)}" for key, value in header.items()),
            imports="import triton\n" * uses_triton,
            digest=binding.parcel,
            parameters=", ".join(parameters),
        )
        return Path(self.write(name, text, binding)).stem + "()"

    def op(self, op: Mapping[str, Any], binding: Binding) -> str:
        text = OP.format(
            imports="import torch\n" * (binding.arrays == "torch"),
            op=pprint.pformat(op, sort_dicts=False),
            digest=binding.parcel,
        )
        return self.write(
            f"op_{op['name']}", text + "adjust = _op.adjust\n" * bool(binding.held), binding
        )
