/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: THREADS
define: {THREADS: 256}
*/
#include <math.h>

template <bool IS_MAX> __device__ float combine(float a, float b) {
    return IS_MAX ? fmaxf(a, b) : a + b;
}

template <bool IS_MAX> __device__ float reduce(float value, float *partial) {
    for (int offset = 16; offset; offset /= 2)
        value = combine<IS_MAX>(value, __shfl_xor_sync(0xffffffff, value, offset));
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = partial[0];
    for (int warp = 1; warp < THREADS / 32; warp++)
        value = combine<IS_MAX>(value, partial[warp]);
    return value;
}

__global__ void softmax(const float *x, float *y, int cols) {
    __shared__ float tops[THREADS / 32], totals[THREADS / 32];
    x += (size_t)blockIdx.x * cols;
    y += (size_t)blockIdx.x * cols;
    float top = -INFINITY, total = 0;
    for (int c = threadIdx.x; c < cols; c += THREADS)
        top = fmaxf(top, x[c]);
    top = reduce<true>(top, tops);
    for (int c = threadIdx.x; c < cols; c += THREADS)
        total += expf(x[c] - top);
    float scale = 1 / reduce<false>(total, totals);
    for (int c = threadIdx.x; c < cols; c += THREADS)
        y[c] = expf(x[c] - top) * scale;
}
