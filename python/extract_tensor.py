"""Copies one tensor out of a .npz or a PyTorch file. harness/load/tensor_archive.c runs this.

The arguments are the types, as "float32=F32 float16=F16", the file, where to write, and the
tensor's name if one was given. It writes a .npy file for NumPy's archives, and a .safetensors file
for PyTorch's.
"""

import ctypes
import difflib
import importlib
import inspect
import json
import pickle
import shutil
import sys
import zipfile
from collections.abc import Iterator
from typing import Any, BinaryIO

ERROR_MARK = "\ntlbench:"
SHOWN_NAMES = 3
SAFETENSORS_TYPES: "dict[str, str]" = {}  # by PyTorch's names


class Refusal(Exception):
    """Its message is all that the user needs."""


def choose(members: "list[tuple[str, Any]]", wanted: "str | None") -> Any:
    names = [name for name, _ in members]
    found = [member for name, member in members if wanted in (None, name)]
    some = ", ".join(names[:SHOWN_NAMES])
    if len(found) == 1:
        return found[0]
    if not members:
        raise Refusal("it holds no tensor")
    if wanted is None:
        raise Refusal(f"it holds {len(names)} tensors, such as {some}: say which, as FILE:NAME")
    if found:
        raise Refusal(f"it holds {len(found)} tensors called '{wanted}'")
    if names == [""]:
        raise Refusal("it holds one tensor, which has no name")
    near = difflib.get_close_matches(wanted, names, 1)
    hint = f"did you mean '{near[0]}'?" if near else f"it holds such as {some}"
    raise Refusal(f"unknown tensor '{wanted}'; {hint}")


def copy_from_npz(archive: zipfile.ZipFile, wanted: "str | None", out: BinaryIO) -> None:
    entries = [entry for entry in archive.infolist() if entry.filename.endswith(".npy")]
    members = [(entry.filename[: -len(".npy")], entry) for entry in entries]
    with archive.open(choose(members, wanted)) as member:
        shutil.copyfileobj(member, out)


def tensors_in(torch: Any, value: Any, path: "tuple[str, ...]") -> "Iterator[tuple[str, Any]]":
    if torch.is_tensor(value):
        yield ".".join(path), value
    elif isinstance(value, (dict, list, tuple)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from tensors_in(torch, item, (*path, str(key)))


def copy_from_torch(path: str, is_zip: bool, wanted: "str | None", out: BinaryIO) -> None:
    try:
        torch = importlib.import_module("torch")
    except ImportError as error:
        raise Refusal(
            f"reading it needs PyTorch, which {sys.executable} cannot import ({error}); "
            "TLBENCH_PYTHON names another Python"
        ) from None
    offered = inspect.signature(torch.load).parameters
    if "weights_only" not in offered:
        raise Refusal(f"PyTorch {torch.__version__} has no weights-only loader, which came in 1.13")
    mapped = {"mmap": True} if is_zip and "mmap" in offered else {}
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True, **mapped)
    except pickle.UnpicklingError as error:
        cause = str(error).rpartition("WeightsUnpickler error:")[2].strip().splitlines()[0]
        raise Refusal(
            f"PyTorch's weights-only loader refuses it ({cause[:200]}); save only tensors, "
            "such as a state_dict()"
        ) from None
    tensor = choose(list(tensors_in(torch, saved, ())), wanted).detach()
    code = SAFETENSORS_TYPES.get(str(tensor.dtype).rpartition(".")[2])
    if not code or tensor.layout != torch.strided or tensor.device.type != "cpu":
        raise Refusal(f"cannot use a tensor of {tensor.dtype}, {tensor.layout}, on {tensor.device}")
    tensor = tensor.resolve_neg().contiguous()
    size = tensor.numel() * tensor.element_size()
    shape = list(tensor.shape)
    if str(tensor.dtype).endswith("_x2"):  # PyTorch counts pairs, and safetensors elements
        shape = [*shape[:-1], 2 * (shape or [1])[-1]]
    entry = {"dtype": code, "shape": shape, "data_offsets": [0, size]}
    header = json.dumps({"tensor": entry}).encode()
    out.write(len(header).to_bytes(8, "little") + header)
    out.write((ctypes.c_char * size).from_address(tensor.data_ptr()))


def extract(path: str, wanted: "str | None", out: BinaryIO) -> None:
    with open(path, "rb") as file:
        if file.read(2) != b"PK":
            return copy_from_torch(path, False, wanted, out)
    with zipfile.ZipFile(path) as archive:
        names = {name.rpartition("/")[2] for name in archive.namelist()}
        if "constants.pkl" in names:
            raise Refusal("it is a TorchScript program; save its state_dict()")
        if "data.pkl" not in names:
            return copy_from_npz(archive, wanted, out)
    return copy_from_torch(path, True, wanted, out)


def main(types: str, path: str, destination: str, wanted: "str | None" = None) -> int:
    for pair in types.split():
        name, code = pair.split("=")
        SAFETENSORS_TYPES[name] = code
    try:
        with open(destination, "wb") as out:
            extract(path, wanted, out)
    except Refusal as refusal:
        cause = str(refusal)
    except zipfile.BadZipFile as error:
        cause = f"it is truncated or damaged: {error}"
    except Exception as error:
        cause = f"cannot be read: {type(error).__name__}: {error}"
    else:
        return 0
    sys.stdout.buffer.write((ERROR_MARK + " ".join(cause.split()) + "\n").encode(errors="replace"))
    return 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
