/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// The mask was written for NVIDIA's warps, and leaves out half of a wavefront of 64.
// expect: cause=subgroup; reason~hip:18\b
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float partial[2];
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int p = id; p < k; p += blockDim.x)
        sum += a[size_t(row) * k + p] * x[p];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(0xffffffffULL, sum, step, 32);
    if (id % 32 == 0)
        partial[id / 32] = sum;
    __syncthreads();
    if (id == 0)
        y[row] = partial[0] + partial[1];
}
