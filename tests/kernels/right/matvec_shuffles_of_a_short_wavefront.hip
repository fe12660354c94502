/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 48
require: m * k <= 20000 && m <= 300
*/
// Lanes read others that do not exist, and drop what they get. Most leave before the end.
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    __shared__ float partial[2];
    int row = blockIdx.x, id = threadIdx.x;
    float sum = 0;
    for (int p = id; p < k; p += blockDim.x)
        sum += a[size_t(row) * k + p] * x[p];
    int lane = id % warpSize, lanes = min(warpSize, 48 - (id - lane));
    for (int step = warpSize / 2; step; step /= 2) {
        float other = __shfl_down(sum, step);
        if (lane + step < lanes)
            sum += other;
    }
    if (lane)
        return;
    partial[id / warpSize] = sum;
    __syncthreads();
    if (id == 0)
        y[row] = partial[0] + (warpSize < 48 ? partial[1] : 0.0f);
}
