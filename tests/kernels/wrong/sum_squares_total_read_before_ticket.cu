/* tlbench
op: sum_squares
args: x, total, y, n
groups: 4
local: 64
scratch: {total: "f32[1]"}
zero: total
require: n <= 2000
*/
// Other blocks may add to the total between the read and the ticket.
// expect: cause=race; reason~cu:26: wrong when a thread pauses; reason~only then read the total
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
    float seen = atomicAdd(total, 0.f);
    if (atomicInc(&finished, 3) == 3)
        *y = seen;
}
