/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 32
*/
// Threads without an element leave, and the others still read their sums.
// expect: cause=subgroup; reason~hip:19\b
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int p = id; p < k; p += blockDim.x)
        sum += a[size_t(row) * k + p] * x[p];
    if (id >= k)
        return;
    for (int step = 16; step; step /= 2)
        sum += __shfl_down(sum, step, 32);
    if (id == 0)
        y[row] = sum;
}
