/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// With 32 lanes there are four wavefronts, and room for the sums of two.
// expect: cause=bounds; reason~hip:20\b; reason~partial
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float partial[128 / 64];
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int p = id; p < k; p += blockDim.x)
        sum += a[size_t(row) * k + p] * x[p];
    for (int step = warpSize / 2; step; step /= 2)
        sum += __shfl_xor(sum, step);
    if (id % warpSize == 0)
        partial[id / warpSize] = sum;
    __syncthreads();
    if (id == 0) {
        for (int i = 1; i < 128 / warpSize; i++)
            sum += partial[i];
        y[row] = sum;
    }
}
