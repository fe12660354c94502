/* tlbench
op: sum_squares
args: x, y, n
groups: 1
local: 64
require: n <= 2000
*/
// The second warp's atomic may come between the first one's read and its exchange.
// expect: cause=race; reason~lose an update
__global__ void sum_squares(const float *x, float *y, int n) {
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += 64)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x == 32)
        atomicAdd(&total, sum);
    if (threadIdx.x == 0)
        atomicExch(&total, atomicAdd(&total, 0.f) + sum);
    __syncthreads();
    if (threadIdx.x == 0)
        *y = total;
}
