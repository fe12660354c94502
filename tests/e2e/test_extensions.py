"""The kernels of PyTorch extensions, which need neither PyTorch nor a card."""

import pytest

NO_PYTHON = {"TLBENCH_PYTHON": "/missing"}
SOURCE = """#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <vector>
#define CHECK(x) TORCH_CHECK(x.is_cuda(), #x " must be on the card")
namespace ops {
constexpr int THREADS = 64;
inline int groups_for(int rows) { return rows; }

template <typename T> using Rows = torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits>;

template <typename T> __global__ void rows(Rows<T> a, const T *x, T *y) {
    __shared__ at::acc_type<T, true> sums[THREADS];
    sums[threadIdx.x] = 0;
    for (int k = threadIdx.x; k < a.size(1); k += THREADS)
        sums[threadIdx.x] += float(a[blockIdx.x][k]) * x[k];
    BARRIER;
    for (int t = 1; !threadIdx.x && t < THREADS; t++)
        sums[0] += sums[t];
    if (!threadIdx.x)
        y[blockIdx.x] = sums[0];
}

std::vector<torch::Tensor> forward(torch::Tensor a, torch::Tensor x) {
    CHECK(a);
    auto y = torch::empty({a.size(0)}, a.options());
    rows<float><<<groups_for(a.size(0)), THREADS, 0, at::cuda::getCurrentCUDAStream()>>>(
        a.packed_accessor32<float, 2, torch::RestrictPtrTraits>(), x.data_ptr<float>(),
        y.data_ptr<float>());
    return {y};
}
}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("forward", &ops::forward, "a } in a string"); }
"""
HEADER = """op: matvec
dtype: f16
entry: ops::rows<at::Half>
args: struct(a, m, k, k, 1), x, y
groups: m
local: 64
"""


@pytest.fixture
def extension(simulating):
    if simulating("check", "add/naive", "--dry-run", "--arch", "sm_90a").code:
        pytest.skip("no CUDA toolkit")
    simulating.write("ext.yaml", HEADER)

    def check(source, code):
        words = ["--backend", "sim", "--set", "m=3,k=100", "--format", "json"]
        return simulating(
            "check", simulating.write("ext.cu", source), *words, code=code, env=NO_PYTHON
        )

    return check


def test_a_kernel_is_simulated_and_its_fault_has_the_files_own_line(extension):
    extension(SOURCE.replace("BARRIER", "__syncthreads()"), 0)
    failure = extension(SOURCE.replace("BARRIER", ""), 1).failures[0]
    assert failure["cause"].startswith("race") and "ext.cu:18" in failure["reason"]


def test_what_needs_the_real_headers_says_so(extension):
    done = extension(SOURCE.replace("BARRIER", "c10::complex<float> unused"), 3)
    assert "headers of TLBENCH_PYTHON's PyTorch" in done.results[0]["reason"]


def test_the_python_entry_needs_a_card_and_its_arguments(tlbench):
    tlbench.write("ext.cu", SOURCE)
    tlbench.write("ext.yaml", "op: matvec\nentry: forward\n")
    assert "the header needs 'args'" in tlbench("check", "ext.cu", code=2).err
    tlbench.write("ext.yaml", "op: matvec\nentry: forward\nargs: a, x\n")
    tlbench("check", "ext.cu", "--backend", "cpu", code=3)
