/* tlbench
op: sum_squares
args: x, y, lock, n
groups: 4
local: 1
scratch: {lock: "u32[1]"}
zero: y, lock
backend: sim
*/
// It waits until the lock is free, and then takes it without looking whether another was quicker.
// expect: cause=race; reason~hip:21\b
#include <hip/hip_runtime.h>
extern "C" __global__ void sum_squares(const float *x, float *y, unsigned *lock, int n) {
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    while (atomicOr(lock, 0)) {
    }
    atomicExch(lock, 1);
    __threadfence();
    *y += sum;
    __threadfence();
    atomicExch(lock, 0);
}
