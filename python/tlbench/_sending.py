"""Packs a function with all that it refers to, as that is now. _receiving.py unpacks it.

Installed packages are named, and the worker imports them. The user's own code goes by value, since
its files may have changed, and its variables surely have. A parcel is a series of pickles that
share one memo: first what a worker must do beforehand, then the value in a list, and then what that
turned out to need.
"""

import contextlib
import dis
import functools
import gc
import importlib.machinery
import io
import linecache
import marshal
import os
import re
import sys
import sysconfig
import threading
import types
from collections.abc import Iterator
from typing import Any

import cloudpickle

from . import _receiving
from ._errors import CannotSend
from ._program import search_path
from ._receiving import Step, is_installed
from ._sending_torch import TorchParts

# Always imported, even where they are built from a checkout.
LIBRARIES = {
    "tlbench",
    "torch",
    "triton",
    "numpy",
    "cupy",
    "jax",
    "pytest",
    "_pytest",
    "cloudpickle",
}
STANDARD_LIBRARY = sysconfig.get_path("stdlib") + os.sep
CACHED_FUNCTION = type(functools.cache(len))
REGISTRY_TURN = threading.Lock()


def file_of(module: Any) -> str:
    """A package without a file gives its first folder."""
    found = vars(module) if isinstance(module, types.ModuleType) else {}
    return str(found.get("__file__") or next(iter(found.get("__path__") or ()), ""))


def is_extension(module: Any) -> bool:
    return file_of(module).endswith(tuple(importlib.machinery.EXTENSION_SUFFIXES))


def is_users(module: Any) -> bool:
    if not isinstance(module, types.ModuleType) or is_extension(module):
        return False
    name, path = vars(module).get("__name__", ""), file_of(module)
    if name == "__main__":
        return True
    is_library = name.partition(".")[0] in LIBRARIES or path.startswith(STANDARD_LIBRARY)
    return bool(path) and not is_library and not is_installed(name, path)


@contextlib.contextmanager
def users_code_by_value() -> Iterator[None]:
    with REGISTRY_TURN:
        known = cloudpickle.list_registry_pickle_by_value()
        modules = [
            module
            for name, module in list(sys.modules.items())
            if is_users(module) and module.__name__ == name and name not in known
        ]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            yield
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)


def extension_of(function: Any) -> Any:
    """The compiled module that has it, or None. One that is built on the fly may not be among
    sys.modules."""
    name = function.__module__
    known = [sys.modules.get(name)] if name in sys.modules or not name else gc.get_objects()
    modules = (found for found in known if type(found) is types.ModuleType and is_extension(found))
    return next((m for m in modules if vars(m).get(function.__name__) is function), None)


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, values: dict[int, Any] | None = None) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file)
        self.torch = TorchParts(values or {})
        self.names: set[str] = set()  # that the packed code mentions
        self.files: set[str] = set()  # that it came from
        self.modules: dict[str, types.ModuleType] = {}  # the user's, which it uses
        self.done: set[tuple[str, str]] = set()
        self.function: Any = None  # the last one met, for an error's message

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, types.CodeType):
            self.note_code(obj)
            return marshal.loads, (marshal.dumps(obj, 2),)  # cloudpickle would drop its file's name
        if isinstance(obj, types.ModuleType):
            return self.reduce_module(obj)
        if (reduced := self.torch.reduce(obj, is_users)) is not None:
            return reduced
        if isinstance(obj, CACHED_FUNCTION) and is_users(sys.modules.get(obj.__module__)):
            return _receiving.cached, (obj.__wrapped__, obj.cache_parameters())
        if isinstance(obj, types.BuiltinFunctionType) and (home := extension_of(obj)):
            return getattr, (home, obj.__name__)
        if isinstance(obj, types.FunctionType) and is_users(sys.modules.get(obj.__module__)):
            self.function = obj
        return super().reducer_override(obj)

    def reduce_module(self, module: types.ModuleType) -> Any:
        name = module.__name__
        if is_extension(module):
            return _receiving.extension, (name, file_of(module))
        if not is_users(module):
            return self.torch.reduce(module, is_users) or super().reducer_override(module)
        self.modules[name] = module
        found = vars(module)
        folders = list(found["__path__"]) if "__path__" in found else None
        return _receiving.stand_in, (name, found.get("__file__"), folders, list(found))

    def note_code(self, code: types.CodeType) -> None:
        self.files.add(code.co_filename)
        self.names.update(code.co_names)
        self.names.update(c for c in code.co_consts if isinstance(c, str) and c.isidentifier())
        for inner in code.co_consts:
            if isinstance(inner, types.CodeType):
                self.note_code(inner)
        imported = [i.argval for i in dis.get_instructions(code) if i.opname == "IMPORT_NAME"]
        for name, module in list(sys.modules.items()) if imported else ():
            # A relative import names only the end, or nothing.
            is_meant = any(f".{part}." in f".{name}." for part in imported)
            is_above = any(part.startswith(f"{name}.") for part in imported)
            is_beside = "" in imported and os.path.dirname(code.co_filename) in file_of(module)
            if (is_meant or is_above or is_beside) and is_users(module):
                self.modules[name] = module

    def is_new(self, kind: str, name: str) -> bool:
        count = len(self.done)
        self.done.add((kind, name))
        return len(self.done) > count

    def next_steps(self) -> Iterator[Step]:
        """What the code that is packed so far needs beside itself."""
        for path in sorted(self.files):
            if self.is_new("source", path) and (lines := linecache.getlines(path)):
                yield Step(_receiving.remember_source, path, lines)
        for name, module in list(self.modules.items()):
            if self.is_new("module", name):
                yield Step(id, module)
            for key, value in list(vars(module).items()):
                if self.is_wanted(key, value) and self.is_new("variable", f"{name}.{key}"):
                    yield Step(setattr, module, key, value)
        for name, step in self.torch.operator_steps(self.names, is_users):
            if self.is_new("operator", name):
                yield step

    def is_wanted(self, key: str, value: Any) -> bool:
        """With getattr, the code may ask a module for anything."""
        if key.startswith("__"):
            return False
        return key in self.names or ("getattr" in self.names and can_pack(value))


def can_pack(value: Any) -> bool:
    try:
        Packer().dump(value)
    except Exception:
        return False
    return True


def culprit(function: Any) -> str:
    """Names the variable of a function that holds what cannot be packed."""
    if function is None:
        return ""
    code = function.__code__
    variables = {n: function.__globals__[n] for n in code.co_names if n in function.__globals__}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # an empty cell
            variables[name] = cell.cell_contents
    name = next((name for name, value in variables.items() if not can_pack(value)), None)
    return f" ({function.__qualname__} refers to it through `{name}`)" if name else ""


class Parcel:
    """`value`, ready for _receiving.unpack. `what` names it in an error. `values` go in place of
    some tensors' own, by their ids."""

    def __init__(self, value: Any, what: str, values: dict[int, Any] | None = None) -> None:
        self.value, self.what = value, what
        packer = Packer(values)
        with users_code_by_value():
            try:
                packer.dump(Step(_receiving.set_search_path, search_path()))
                packer.dump(packer.torch.settings())
                packer.dump([value])
                while steps := list(packer.next_steps()):
                    packer.dump(tuple(steps))
            except Exception as error:
                why = re.sub(r"^cannot pickle (.*) object$", r"it holds a \1", str(error))
                raise CannotSend(
                    f"{what} cannot be sent to a worker: {why}{culprit(packer.function)}"
                ) from error
        self.bytes = packer.file.getvalue()
        self.torch = packer.torch

    def with_values(self, values: dict[int, Any]) -> "Parcel":
        return Parcel(self.value, self.what, values) if values else self
