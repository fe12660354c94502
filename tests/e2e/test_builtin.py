"""The built-in kernels and suites."""

from collections import Counter

import pytest
from conftest import ROOT

CPU_KERNELS = sorted(f"{p.parent.name}/cpu" for p in ROOT.glob("kernels/*/cpu.c"))
CUDA_KERNELS = sorted(f"{p.parent.name}/{p.stem}" for p in ROOT.glob("kernels/*/*.cu"))
# One of each family of shared code, spread over backends and dtypes.
PORTABLE_SAMPLE = [
    ("attention/split_kv", "opencl", "f16"),
    ("paged_attention/parallel", "vulkan", "bf16"),
    ("matmul/tiled", "opencl", "f64"),
    ("conv2d/implicit_gemm", "opencl", "f32"),
    ("layernorm/parallel", "opencl", "bf16"),
    ("softmax/resident", "opencl", "f16"),
    ("softmax/split", "vulkan", "bf16"),
    ("layernorm/resident", "vulkan", "f16"),
    ("dense/dots", "opencl", "f32"),
    ("rope/shared_angle", "vulkan", "f32"),
    ("matvec_q8_0/streamed", "vulkan", "f32"),
    ("gelu/vector", "vulkan", "f16"),
    ("matvec_q4_0/parallel", "vulkan", "f32"),
    ("silu_mul/vector", "opengl", "bf16"),
    ("quantize_q8_0/parallel", "opengl", "f32"),
    ("matmul_fp8/dots", "opengl", "f16"),
]


@pytest.mark.parametrize("level", ["best", "base"])
def test_cpu_kernels_pass_a_quick_check(tlbench, level):
    tlbench("check", *CPU_KERNELS, "--quick", env={"TLBENCH_CPU_LEVEL": level}, code=0)


@pytest.mark.parametrize(("kernel", "backend", "dtype"), PORTABLE_SAMPLE)
def test_portable_kernels_pass_a_quick_check(tlbench, kernel, backend, dtype):
    tlbench.need(backend)
    tlbench("check", kernel, "--quick", "--backend", backend, "--dtype", dtype, code=0)


@pytest.mark.parametrize("backend", ["cpu", "opencl", "vulkan", "opengl"])
def test_smoke_runs_every_op(tlbench, backend):
    tlbench.need(backend)
    args = ("run", "--suite", "smoke", "--backend", backend, "--no-time", "--format", "json")
    passed = {r["op"] for r in tlbench(*args, code=0).results if r["status"] == "pass"}
    assert passed == {kernel.split("/")[0] for kernel in CPU_KERNELS}


def test_all_has_small_and_large_cases_for_every_op_and_dtype(tlbench):
    args = ("run", "--suite", "all", "--backend", "cpu", "--dry-run", "--format", "json")
    plan = tlbench(*args, code=0).json["plan"]
    small = Counter((t["op"], t["dtype"]) for t in plan if not t["skip"])
    large = {(t["op"], t["dtype"]) for t in plan if t["skip"]}
    ops = tlbench("list", "ops", "--format", "json", code=0).json["ops"]
    wanted = {(op["name"], dtype) for op in ops for dtype in op["dtypes"]}
    assert {pair for pair, count in small.items() if count >= 5} == wanted == large


def test_spare_workers_fill_the_cache_and_change_no_verdict(tlbench, tmp_path):
    tlbench.need("vulkan")
    args = ("run", "--op", "silu", "--dtype", "f32,f16,bf16", "--backend", "vulkan", "--no-time")
    statuses = {}
    for threads in ("1", "4"):
        env = {"TLBENCH_THREADS": threads, "TLBENCH_CACHE": str(tmp_path / threads)}
        results = tlbench(*args, "--format", "json", env=env, code=0).results
        statuses[threads] = [(r["kernel"], r["dtype"], r["status"]) for r in results]
    assert statuses["1"] == statuses["4"]
    assert len(list(tmp_path.glob("4/built/*"))) == len(statuses["4"])
    assert not list(tmp_path.glob("1/built/*"))


# These have many slow builds, so each gets one shape of a real model.
PAGED = "seqs=32,heads=32,kv_heads=8,dim=128,pages=4096,page_size=16,max_pages=128"
MODEL_SIZES = {
    "paged_attention/mma": PAGED,
    "paged_attention/mma_fp8": PAGED,
    "mla_decode/wgmma": "seqs=8,heads=16,dim=512,rope_dim=64,pages=64,page_size=64,max_pages=8",
    "grouped_matmul/wgmma": "m=2048,n=4096,k=4096,experts=8",
    "matmul_w4/mma": "m=1,n=4096,k=4096,group=128",
    "matmul_w4/wgmma": "m=32,n=14336,k=4096,group=128",
    "attention_backward/wgmma": "batch=1,heads=8,q_len=2048,kv_len=2048,dim=128",
    "matmul_fp8/mma": "m=16,n=4096,k=4096",
    "matmul_fp8/wgmma": "m=4096,n=4096,k=4096",
    "topk/histogram": "rows=64,cols=65536,k=2048",
}


@pytest.mark.parametrize("name", CUDA_KERNELS)
def test_native_cuda_kernels_compile_without_spills(tlbench, name):
    for_hopper = name.endswith(("wgmma", "clustered"))
    arch = "sm_90a" if for_hopper else "sm_80,sm_90" if "pipelined" in name else "sm_80"
    arch = "sm_89" if "fp8" in name and not for_hopper else arch
    dtype = ("--dtype", "bf16") if for_hopper or "mma" in name else ()
    case = (*dtype, "--set", MODEL_SIZES[name], "--quick") if name in MODEL_SIZES else dtype
    done = tlbench("check", name, "--compile-only", "--arch", arch, *case, "--format", "json")
    if done.code == 3:
        pytest.skip("no CUDA toolkit")
    assert done.code == 0, str(done)
    assert {build["spill_bytes"] for build in done.json["builds"]} == {0}
