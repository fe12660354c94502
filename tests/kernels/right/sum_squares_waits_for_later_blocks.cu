/* tlbench
op: sum_squares
args: x, partial, ready, y, i64(n)
groups: 16
local: 32
scratch: {partial: "f32[16]", ready: "i32[16]"}
zero: ready
*/
// Block 0 spins on a volatile flag of each other block.
__global__ void sum_squares(const float *x, float *partial, volatile int *ready, float *y, size_t n) {
    float sum = 0;
    for (size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += 16 * 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x != 0)
        return;
    partial[blockIdx.x] = sum;
    __threadfence();
    ready[blockIdx.x] = 1;
    for (int i = 1; blockIdx.x == 0 && i < 16; i++) {
        while (!ready[i]) {
        }
        __threadfence();
        sum += partial[i];
    }
    if (blockIdx.x == 0)
        *y = sum;
}
