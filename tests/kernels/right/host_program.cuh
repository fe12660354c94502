// A whole program, which host_program.yaml checks untouched.
#include <cuda_bf16.h>
#include <stdio.h>
#include <vector>

namespace ops {
template <typename T> __global__ void gelu(T *y, const T *x, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float v = x[i];
        y[i] = 0.5f * v * (1 + tanhf(0.7978845608f * (v + 0.044715f * v * v * v)));
    }
}
} // namespace ops

int main() {
    std::vector<float> values(1024);
    printf("%zu\n", values.size());
}
