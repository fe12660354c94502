/* tlbench
op: sum_squares
args: x, y, n
groups: 1
local: 64
require: n <= 2000
backend: sim
*/
// The first warp takes the total out and puts it back, until nothing has come between.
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
    while (threadIdx.x == 0 && sum != 0)
        sum = atomicExch(&total, atomicExch(&total, 0.f) + sum);
    __syncthreads();
    if (threadIdx.x == 0)
        *y = total;
}
