/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 16
*/
// The tile's tail is never written, and is multiplied by 0.
// expect: cause=unset; reason~hip:20\b; reason~tile
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float tile[16];
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int first = 0; first < k; first += 16) {
        if (first + id < k)
            tile[id] = a[size_t(row) * k + first + id];
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += tile[i] * (first + i < k ? x[first + i] : 0.0f);
        __syncthreads();
    }
    if (id == 0)
        y[row] = sum;
}
