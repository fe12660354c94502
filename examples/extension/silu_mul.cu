// A PyTorch extension, with nothing of tlbench's in it. silu_mul.yaml has its headers.
#include <torch/extension.h>

template <typename scalar_t>
__global__ void silu_mul_kernel(const scalar_t *gate, const scalar_t *up, scalar_t *y, int64_t n) {
    int64_t i = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float g = gate[i], u = up[i];
        y[i] = g / (1 + expf(-g)) * u;
    }
}

torch::Tensor silu_mul(torch::Tensor gate, torch::Tensor up) {
    TORCH_CHECK(gate.is_cuda() && gate.is_contiguous() && up.is_contiguous());
    auto y = torch::empty_like(gate);
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(gate.scalar_type(), "silu_mul", [&] {
        silu_mul_kernel<<<(y.numel() + 255) / 256, 256>>>(
            gate.data_ptr<scalar_t>(), up.data_ptr<scalar_t>(), y.data_ptr<scalar_t>(), y.numel());
    });
    return y;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
    m.def("forward", &silu_mul);
}
