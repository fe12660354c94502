"""PyTorch extensions in C++ or CUDA, built by PyTorch's own loader."""

from __future__ import annotations

import fcntl
import functools
import hashlib
import importlib
import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from kernel_device import Device
from kernel_errors import Mistake, Unavailable

BINDING = '\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ m.def("{}", &{}); }}\n'
NEEDS_CARD = "it builds a CUDA extension, which needs a card; its kernels can be checked by name"
# Their compiled code works on PyTorch's current stream.
WELL_BEHAVED = ("torch", "triton", "numpy")


class BuildError(Exception):
    """It has the compiler's first error, and its cause the rest."""


class Extension(NamedTuple):
    files: dict[str, str]  # by name: sources, and what they include
    entry: str  # a function, or a registered op as "library::op"
    flags: list[str]
    cuda_flags: list[str]
    link_flags: list[str]


def own_folder(cache: str, *contents: Any) -> Path:
    """Different code never shares one, though it may share a name."""
    versions = sys.version, getattr(sys.modules["torch"], "__version__", "")
    key = hashlib.sha256(repr([versions, contents]).encode()).hexdigest()[:24]
    folder = Path(cache or tempfile.mkdtemp(prefix="tlbench-"), key)
    folder.mkdir(exist_ok=True)
    return folder


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        if folder.resolve() not in path.resolve().parents:
            raise Mistake(f"its source {name} lies outside its own folder")
        if not path.exists() or path.read_text() != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
                draft.write(text)
            os.replace(draft.name, path)


def loader(device: Device, uses_cuda: bool) -> Any:
    if uses_cuda and device.place.type != "cuda":
        raise Unavailable(NEEDS_CARD)
    tools = importlib.import_module("torch.utils.cpp_extension")
    os.environ["PATH"] += os.pathsep + os.path.dirname(sys.executable)  # where pip puts ninja
    if not tools.is_ninja_available():
        raise Unavailable("PyTorch builds extensions with ninja, which is not installed")
    if uses_cuda and not tools.CUDA_HOME:
        raise Unavailable("PyTorch finds no CUDA toolkit to build the extension with")
    return tools


def build_alone(folder: Path, build: Any) -> Any:
    """PyTorch's own lock outlives a build that is killed, and then stops every later one."""
    with open(folder / "tlbench.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for stale in [*folder.glob("lock"), *folder.glob("*/lock")]:
            stale.unlink()
        try:
            return build()
        except RuntimeError as error:
            first = re.search(r"^(?!Error building).*\berror\b.*", str(error), re.MULTILINE)
            raise BuildError(first[0] if first else str(error)) from error


def load_extension(wanted: Extension, device: Device, cache: str) -> Any:
    files = dict(wanted.files)
    sources = [name for name in files if name.endswith((".cu", ".cpp", ".cc", ".cxx", ".c"))]
    tools = loader(device, any(name.endswith(".cu") for name in sources))
    code, name = "\n".join(files.values()), wanted.entry.rpartition("::")[2]
    is_registered = "TORCH_LIBRARY" in code and "::" in wanted.entry
    if not is_registered and "PYBIND11_MODULE" not in code:
        home = next((s for s in sources if re.search(rf"\b{name}\s*\(", files[s])), None)
        if not home:
            raise Mistake(f"there is no function '{name}'")
        files[home] += "\n#include <torch/extension.h>" + BINDING.format(name, wanted.entry)
    folder = own_folder(cache, wanted._replace(files=files, entry=""))  # entries share a build
    write_files(folder, files)
    # A module that names itself is loaded under that name.
    named = re.search(r"PYBIND11_MODULE\s*\(\s*(?!TORCH_EXTENSION_NAME)(\w+)", code)
    build = functools.partial(
        tools.load,
        named[1] if named else f"extension_{folder.name}",
        [str(folder / source) for source in sources],
        extra_cflags=["-O3", *wanted.flags],
        extra_cuda_cflags=["-O3", *wanted.cuda_flags],
        extra_ldflags=list(wanted.link_flags),
        build_directory=str(folder),
        is_python_module=not is_registered,
    )
    module = build_alone(folder, build)
    if is_registered:
        module = getattr(device.torch.ops, wanted.entry.partition("::")[0])
    if not hasattr(module, name):
        bound = ", ".join(word for word in dir(module) if not word.startswith("_"))
        raise Mistake(f"the extension has no function '{name}'; it has {bound or 'none'}")
    return getattr(module, name)


def extension_of(request: dict[str, Any], entry: str, options: list[str]) -> Extension:
    """For a kernel's file, with the options of its header."""
    path, text = request["path"], request["text"]
    folders = [os.path.dirname(path), *request["folders"]]
    shared = [f"-I{os.path.abspath(folder)}" for folder in folders]
    shared += [f"-D{n}={v}" for n, v in request["macros"].items() if not n.startswith("TLBENCH_")]
    links = [word for word in options if word.startswith(("-l", "-L", "-Wl,"))]
    flags = shared + [word for word in options if word not in links]
    name = "unit.cu" if request["backend"] == "cuda" else "unit.cpp"
    return Extension({name: f'#line 1 "{path}"\n{text}'}, entry, flags, flags, links)


def guard_inline_builds(device: Device, folder: Path) -> None:
    """Gives what an answer builds for itself a folder of its own, and says what that lacks."""
    os.environ["TORCH_EXTENSIONS_DIR"] = str(folder)
    tools: Any = importlib.import_module("torch.utils.cpp_extension")
    compile_now = tools._jit_compile

    def compile_guarded(name: str, sources: Any, *args: Any, **keywords: Any) -> Any:
        listed = [sources] if isinstance(sources, str) else sources
        loader(device, any(str(source).endswith(".cu") for source in listed))
        return build_alone(folder, lambda: compile_now(name, sources, *args, **keywords))

    tools._jit_compile = compile_guarded


def has_foreign_code(torch: Any, earlier: set[str]) -> bool:
    """Whether compiled code has been loaded since the modules were `earlier`."""
    standard = sysconfig.get_path("stdlib") + os.sep + "lib-dynload"
    for name in sys.modules.keys() - earlier:
        path = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
        if path.endswith(".so") and not path.startswith(standard):
            if name.partition(".")[0] not in WELL_BEHAVED:
                return True
    return bool(torch.ops.loaded_libraries) or "torch.utils.cpp_extension" in sys.modules
