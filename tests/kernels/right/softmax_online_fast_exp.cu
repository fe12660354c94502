/* tlbench
op: softmax
args: x, y, cols
groups: rows
local: 32
*/
// One pass for the maximum and the sum, with the fast exponential.
#include <float.h>

__global__ void softmax(const float *x, float *y, int cols) {
    x += (size_t)blockIdx.x * cols, y += (size_t)blockIdx.x * cols;
    float top = -FLT_MAX, sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32) {
        float higher = fmaxf(top, x[i]);
        sum = sum * __expf(top - higher) + __expf(x[i] - higher), top = higher;
    }
    for (int step = 16; step; step /= 2) {
        float other = __shfl_xor_sync(~0u, top, step), higher = fmaxf(top, other);
        sum = sum * __expf(top - higher) + __shfl_xor_sync(~0u, sum, step) * __expf(other - higher);
        top = higher;
    }
    for (int i = threadIdx.x; i < cols; i += 32)
        y[i] = __fdividef(__expf(x[i] - top), sum);
}
