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
