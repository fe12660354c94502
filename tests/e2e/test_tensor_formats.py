"""Tensors in the files that NumPy, PyTorch and gguf write."""

import subprocess
import zipfile

import gguf
import numpy as np
import pytest
from conftest import TORCH

X = (np.arange(3 * 64).reshape(3, 64) / 16 - 3).astype(np.float32)  # exact in bf16 too
BF16_BITS = (X.view(np.uint32) >> 16).astype(np.uint16)
QUANTISED = gguf.GGMLQuantizationType


def run(tlbench, source, op="softmax", tensor="x", code=0):
    flags = ("--backend", "cpu", "--dtype", "f32", "--no-time", "--format", "json")
    return tlbench("run", "--op", op, "--input", f"{tensor}={source}", *flags, code=code, env=TORCH)


def hashes(tlbench, *sources, **how):
    return {run(tlbench, source, **how).results[0]["input_hash"] for source in sources}


def assert_refused(tlbench, source, words, **how):
    error = run(tlbench, source, code=2, **how).err
    assert source.split(":")[0].split("@")[0] in error and words in error, error


@pytest.fixture(autouse=True)
def plain_file(tlbench, monkeypatch):
    monkeypatch.chdir(tlbench.folder)
    np.save("x.npy", X)


def test_npz(tlbench, monkeypatch):
    np.savez("one.npz", X)
    np.savez_compressed("two.npz", first=X + 1, **{"a/b é": np.asfortranarray(X)})
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 100)
    np.savez("large.npz", first=X + 1, x=X)
    assert b"PK\6\6" in (tlbench.folder / "large.npz").read_bytes()
    tlbench.write("zipfile.py", "raise SystemExit(9)\n")
    assert len(hashes(tlbench, "x.npy", "one.npz", "two.npz:a/b é", "large.npz:x")) == 1
    assert len(hashes(tlbench, "x.npy", "two.npz:first")) == 2


def test_a_bad_npz(tlbench):
    np.savez("two.npz", first=X, objects=np.array([{}]))
    whole = (tlbench.folder / "two.npz").read_bytes()
    assert_refused(tlbench, "two.npz", "say which")
    assert_refused(tlbench, "two.npz:frist", "did you mean 'first'")
    assert_refused(tlbench, "two.npz:objects", "pickled")
    assert_refused(tlbench, tlbench.write("short.npz", whole[:-30]), "truncated")
    tlbench.write("flipped.npz", whole[:400] + bytes([whole[400] ^ 1]) + whole[401:])
    assert_refused(tlbench, "flipped.npz:first", "damaged")


SAVE = """
import numpy, os, torch
x = torch.from_numpy(numpy.load("x.npy"))
view = torch.cat([x, x + 1], 1).t().contiguous().t()[:, :64]
torch.save({"step": 3, "layers": [{"w": torch.nn.Parameter(x + 1)}, {"w": view}]}, "nested.pt")
torch.save(x.bfloat16(), "old.bin", _use_new_zipfile_serialization=False)
class Folder:
    def __reduce__(self):
        return os.mkdir, ("made",)
torch.save({"w": x, "other": Folder()}, "objects.pt")
"""


def test_pytorch_files(tlbench):
    subprocess.run([TORCH["TLBENCH_PYTHON"], "-c", SAVE], check=True)
    assert len(hashes(tlbench, "x.npy", "nested.pt:layers.1.w", "old.bin")) == 1
    assert_refused(tlbench, "nested.pt", "such as layers.0.w, layers.1.w")
    assert_refused(tlbench, "objects.pt:w", "weights-only")
    assert not (tlbench.folder / "made").exists()


def write_gguf(name, tensors, **how):
    writer = gguf.GGUFWriter(name, "llama", **how)
    writer.add_custom_alignment(256)
    writer.add_token_list(["a", "bc"])
    writer.add_array("nested", [[1, 2], [3]])
    for tensor, (data, kind) in tensors.items():
        writer.add_tensor(tensor, data, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def test_gguf(tlbench):
    kinds = [QUANTISED[name] for name in ("F32", "F16", "BF16", "Q8_0", "Q4_0")]
    tensors = {kind.name: (gguf.quantize(X, kind), kind) for kind in kinds}
    write_gguf("m.gguf", tensors | {"other": (tensors["Q4_0"][0], QUANTISED.IQ4_NL)})
    write_gguf("big.gguf", {"x": (X.copy(), None)}, endianess=gguf.GGUFEndian.BIG)
    assert len(hashes(tlbench, "x.npy", "m.gguf:F32", "m.gguf:F16", "m.gguf:BF16", "big.gguf")) == 1
    for name in ("Q8_0", "Q4_0"):
        np.save("blocks.npy", tensors[name][0])
        how = {"op": f"matvec_{name.lower()}", "tensor": "a"}
        assert len(hashes(tlbench, "blocks.npy", f"m.gguf:{name}", **how)) == 1
    assert len(hashes(tlbench, "blocks.npy", "m.gguf:other@u8", **how)) == 1
    assert run(tlbench, "m.gguf:Q8_0", op="dequantize_q8_0").results[0]["params"]["n"] == X.size
    assert_refused(tlbench, "m.gguf:other", "holds iq4_nl blocks, but", **how)
    assert_refused(tlbench, "m.gguf:Q4_0", "takes no GGUF blocks")
    assert_refused(tlbench, "m.gguf", "say which")
    whole = (tlbench.folder / "m.gguf").read_bytes()
    for length in (6, 100, 1000):
        assert_refused(tlbench, tlbench.write("short.gguf", whole[:length]) + ":F32", "truncated")


def test_gguf_blocks_of_256_values(tlbench):
    blocks = np.random.default_rng(1).integers(0, 60, (3, 2 * 144), np.uint8)
    write_gguf("m.gguf", {"w": (blocks, QUANTISED.Q4_K)})
    params = run(tlbench, "m.gguf:w", op="matvec_q4_K", tensor="a").results[0]["params"]
    assert (params["m"], params["k"]) == (3, 512)
    assert_refused(tlbench, "m.gguf:w", "holds q4_K blocks, but", op="matvec_q4_0", tensor="a")


@pytest.mark.parametrize("saved_as", ["<u2", "<i2", "V2"])
def test_bf16_under_another_type_must_be_named(tlbench, saved_as):
    np.save("bits.npy", BF16_BITS.view(saved_as))
    assert_refused(tlbench, "bits.npy", "bits.npy@bf16")
    assert_refused(tlbench, "bits.npy@f32", "cannot be read as f32")
    assert len(hashes(tlbench, "x.npy", "bits.npy@bf16")) == 1
    np.save("integers.npy", BF16_BITS.astype(np.float32))
    assert len(hashes(tlbench, "integers.npy", "bits.npy@u16")) == 1
    tlbench("replay", tlbench.write("run.json", run(tlbench, "bits.npy@bf16").out), code=0)
