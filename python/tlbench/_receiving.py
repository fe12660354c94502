"""Unpacks what _sending.py has packed, in a worker."""

import functools
import importlib.util
import linecache
import pickle
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Step:
    """A call that is made as it is unpacked."""

    def __init__(self, function: Callable[..., object], *args: Any) -> None:
        self.call = function, args

    def __reduce__(self) -> tuple[Callable[..., object], tuple[Any, ...]]:
        return self.call


def unpack(path: str) -> Any:
    with open(path, "rb") as file:
        unpickler = pickle.Unpickler(file)
        parts = []
        while file.peek(1):
            parts.append(unpickler.load())
    return next(part for part in parts if type(part) is list)[0]


def set_search_path(folders: list[str]) -> None:
    sys.path[:] = folders


def remember_source(path: str, lines: list[str]) -> None:
    """For tracebacks and compilers. A notebook's cell has no file, and a file may have changed."""
    linecache.cache[path] = sum(map(len, lines)), None, lines, path


def cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


@functools.cache
def holds_packages(folder: str) -> bool:
    return any(Path(folder).glob("*.dist-info"))


def is_installed(name: str, path: str) -> bool:
    """Whether an installer put the module there, be it with --target."""
    if "/site-packages/" in path or "/dist-packages/" in path:
        return True
    above, found, _ = path.rpartition(f"/{name.partition('.')[0]}/")
    return bool(found) and holds_packages(above)


def load_file(name: str, path: str) -> types.ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if not spec or not spec.loader:
        raise ImportError(f"{path} is no module")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@functools.cache
def extension(name: str, path: str) -> types.ModuleType:
    known = sys.modules.get(name)
    if known and getattr(known, "__file__", None) == path:
        return known
    if is_installed(name, path):
        return importlib.import_module(name)  # its package may have to go first
    return sys.modules.setdefault(name, load_file(name, path))


def stand_in(name: str, path: str | None, folders: list[str] | None, keys: list[str]) -> Any:
    """One of the user's modules. It gets the variables that the packed code names, and runs its
    file only if something asks for another, such as a module that the caller never imported."""
    module = types.ModuleType(name)

    @functools.cache
    def from_file() -> types.ModuleType:
        return load_file(name, path or "")

    def missing(key: str) -> Any:
        if key not in keys or key.startswith("__") or not path or name == "__main__":
            raise AttributeError(f"module '{name}' has no attribute '{key}'")
        return getattr(from_file(), key)

    vars(module).update(__getattr__=missing, __run_file__=from_file, __file__=path)
    if folders is not None:
        vars(module).update(__path__=folders, __package__=name)
    sys.modules[name] = module
    return module
