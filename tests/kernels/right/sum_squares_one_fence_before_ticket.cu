/* tlbench
op: sum_squares
args: x, total, y, n
groups: 4
local: 64
scratch: {total: "f32[1]"}
zero: total
require: n <= 2000
backend: sim
*/
// After the barrier, one thread's fence puts all of the block's additions before its ticket.
__device__ unsigned finished = 0;

__global__ void sum_squares(const float *x, float *total, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x * 64 + threadIdx.x; i < n; i += 4 * 64)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    __threadfence();
    if (atomicInc(&finished, 3) == 3)
        *y = atomicAdd(total, 0.f);
}
