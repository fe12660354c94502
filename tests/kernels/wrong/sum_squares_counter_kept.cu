/* tlbench
op: sum_squares
args: x, partial, y, n
groups: 64
local: 32
scratch: {partial: "f32[64]"}
*/
// The counter that elects the last block is never reset.
// expect: cause=state; reason~second launch
__device__ unsigned finished = 0;

__global__ void sum_squares(const float *x, volatile float *partial, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += 64 * 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = sum;
    __threadfence();
    if (atomicAdd(&finished, 1) != 63)
        return;
    __threadfence();
    sum = 0;
    for (int i = 0; i < 64; i++)
        sum += partial[i];
    *y = sum;
}
