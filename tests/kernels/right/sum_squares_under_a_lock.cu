/* tlbench
op: sum_squares
args: x, lock, y, i64(n)
groups: 16
local: 32
scratch: {lock: "i32[1]"}
zero: y, lock
*/
// Two lanes of each warp take turns at one lock.
__global__ void sum_squares(const float *x, int *lock, float *y, size_t n) {
    float sum = 0;
    for (size_t i = blockIdx.x * 32 + threadIdx.x; i < n; i += 16 * 32)
        sum += x[i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (threadIdx.x >= 2)
        return;
    while (atomicCAS(lock, 0, 1)) {
    }
    __threadfence();
    *(volatile float *)y += threadIdx.x ? 0 : sum;
    __threadfence();
    atomicExch(lock, 0);
}
