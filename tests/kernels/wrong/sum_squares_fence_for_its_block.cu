/* tlbench
op: sum_squares
args: x, partial, y, i64(n)
groups: 16
local: 32
scratch: {partial: "f32[16]"}
*/
// The fence orders the partial sum only for the threads of its own block.
// expect: cause=race; reason~no fence and signal
__device__ unsigned finished = 0;

__global__ void sum_squares(const float *x, float *partial, float *y, size_t n) {
    float sum = 0;
    for (size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += 16 * 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = sum;
    __threadfence_block();
    if (atomicInc(&finished, 15) != 15)
        return;
    sum = 0;
    for (int i = 0; i < 16; i++)
        sum += partial[i];
    *y = sum;
}
