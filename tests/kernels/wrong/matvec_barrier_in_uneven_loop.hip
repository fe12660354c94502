/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// Threads go round the loop a different number of times, and so reach different barriers.
// expect: cause=barrier; reason~hip:17\b; reason~hip:19\b
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float partial[64];
    int row = blockIdx.x, id = threadIdx.x;
    partial[id] = 0;
    for (int p = id; p < k; p += 64) {
        partial[id] += a[size_t(row) * k + p] * x[p];
        __syncthreads();
    }
    __syncthreads();
    if (id == 0) {
        float sum = 0;
        for (int i = 0; i < 64; i++)
            sum += partial[i];
        y[row] = sum;
    }
}
