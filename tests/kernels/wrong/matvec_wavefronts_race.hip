/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// No barrier stands between the wavefronts' stores and the last one's reads.
// expect: cause=race; reason~hip:20\b; reason~hip:23\b
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float partial[4];
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int p = id; p < k; p += blockDim.x)
        sum += a[size_t(row) * k + p] * x[p];
    for (int step = warpSize / 2; step; step /= 2)
        sum += __shfl_xor(sum, step);
    if (id % warpSize == 0)
        partial[id / warpSize] = sum;
    if (id == 127) {
        for (int i = 0; i < 128 / warpSize - 1; i++)
            sum += partial[i];
        y[row] = sum;
    }
}
