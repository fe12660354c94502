"""Triton kernels on the simulator, and the starters in Python."""

import importlib.util
import os

import pytest
from conftest import ROOT, TORCH

ADD = """# tlbench
# op: add
import torch
import triton
import triton.language as tl

@triton.jit(do_not_specialize=["n"])
def kernel(a, b, y, n):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    {}

class Add(torch.autograd.Function):
    forward = staticmethod(lambda ctx, a, b: (ctx.save_for_backward(b), a.clone())[1])

    @staticmethod
    def backward(ctx, a):
        assert a.is_cuda
        y = torch.empty(a.shape, device="cuda")
        kernel[(triton.cdiv(len(a), 64),)](a, *ctx.saved_tensors, y, len(a), num_warps=2)
        return y, None

def add(a, b):
    leaf = torch.zeros_like(a, requires_grad=True)
    return torch.autograd.grad(Add.apply(leaf, b), leaf, a)[0]
"""
SUM = "tl.load(a + at, at < n) + tl.load(b + at, at < n)"
BODIES = {
    "right": f"tl.store(y + at, {SUM}, at < n)",
    "bounds": f"tl.store(y + at, {SUM}, at <= n)",
    "race": f"tl.store(y + at % 64, {SUM}, at < n)",
    "nan": f"tl.store(y + at, {SUM}, at < n - 1)",
}
# The first configuration needs more shared memory than a card has.
TUNED = """# tlbench
# op: matmul
# dtype: f16
import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

TensorDescriptor.__post_init__ = lambda _: None  # its checks need PyTorch 2

@triton.autotune([triton.Config({}, num_stages=40), triton.Config({}, num_stages=2)], key=["k"])
@triton.jit
def kern(a, b, c, k):
    i, j = tl.program_id(0) * 64, tl.program_id(1) * 64
    s = tl.zeros([64, 64], tl.float32)
    for p in range(0, k, 64):
        s = tl.dot(a.load([i, p]), b.load([p, j]), s)
    c.store([i, j], s.to(tl.float16))

def matmul(a, b, c, m, n, k):
    d = [TensorDescriptor.from_tensor(t[0], [64, 64]) for t in (a, b, c)]
    kern[(triton.cdiv(m, 64), triton.cdiv(n, 64))](*d, k)
"""


@pytest.fixture
def triton(tmp_path):
    """The tests' own Triton, beside the PyTorch of another interpreter."""
    folder = tmp_path / "site-packages"
    folder.mkdir()
    home = os.path.dirname(importlib.util.find_spec("triton").origin)
    for path in [home, *(ROOT / home).parent.glob("triton-*.dist-info")]:
        (folder / os.path.basename(path)).symlink_to(path)
    cache = str(ROOT / "build/test-cache/triton")
    return TORCH | {"PYTHONPATH": str(folder), "TRITON_CACHE_DIR": cache, "TLBENCH_THREADS": "1"}


def test_faults_are_found_at_their_line_in_a_backward_pass(simulating, triton):
    files = [simulating.write(f"{name}.py", ADD.format(body)) for name, body in BODIES.items()]
    words = ["--set", "n=100", "--pattern", "signed", "--backend", "sim", "--format", "json"]
    done = simulating("check", *files, *words, code=1, env=triton)
    found = {r["kernel"][:-3]: r for r in done.results}
    assert found["right"]["status"] == "pass"
    for name in ("bounds", "race", "nan"):
        assert found[name]["cause"].split()[0] == name
    assert (
        found["bounds"]["reason"].startswith("bounds.py:10")
        and "y[100]" in found["bounds"]["reason"]
    )
    assert found["race"]["reason"].startswith("race.py:10")


def test_a_starter_passes_for_a_named_card(simulating, triton):
    simulating("new", "matmul", "--lang", "triton", "--dtype", "f16", "--output", "k.py", code=0)
    words = ["--set", "m=70,n=33,k=50", "--pattern", "normal", "--format", "json"]
    (result,) = simulating("check", "k.py", "--arch", "sm_80", *words, code=0, env=triton).results
    assert (result["device"], result["overrides"]) == ("sim:0", ["TLBENCH_ARCH=sm_80"])


def test_an_autotuned_kernel_with_descriptors_passes(simulating, triton):
    words = ["--set", "m=70,n=72,k=136", "--pattern", "normal", "--backend", "sim"]
    simulating("check", simulating.write("k.py", TUNED), *words, code=0, env=triton)


def test_a_starter_in_pytorch_passes_and_is_not_simulated(simulating):
    simulating("new", "rope", "--lang", "python", "--output", "k.py", code=0)
    done = simulating("check", "k.py", "--quick", "--format", "json", code=0, env=TORCH)
    assert "sim" not in {r["backend"] for r in done.results}
    assert "only a Triton kernel" in simulating("check", "k.py", "--arch", "sm_80", code=2).err


@pytest.mark.parametrize("language", ["python", "triton"])
def test_every_starter_is_python_and_its_header_loads(tlbench, language):
    for op in tlbench("list", "ops", "--format", "json").json["ops"]:
        compile(tlbench("new", op["name"], "--lang", language, code=0).out, op["name"], "exec")
        tlbench("new", op["name"], "--lang", language, "--dry-run", code=0)


def test_explain_finds_a_stride_at_its_line(simulating, triton):
    body = f"at = at * 64 % n + at * 64 // n\n    {BODIES['right']}"
    words = [simulating.write("k.py", ADD.format(body)), "--set", "n=4096", "--format", "json"]
    found = simulating("explain", *words, code=0, env=triton).json
    (line,) = [line for line in found["lines"] if line["global_sectors"]]
    assert (line["file"], line["line"]) == ("k.py", 11)
    assert (line["global_sectors"], line["ideal_sectors"]) == (3 * 4096, 3 * 512)
    assert found["findings"][0]["cause"] == "uncoalesced"
    assert 8 <= found["launches"][0]["registers"] <= 64
