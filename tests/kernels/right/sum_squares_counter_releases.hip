/* tlbench
op: sum_squares
args: x, partial, finished, y, n
groups: 16
local: 1
scratch: {partial: "f32[16]", finished: "u32[1]"}
zero: finished
require: n <= 20000
*/
// There is no fence, for the counter's own order does that work.
#include <hip/hip_runtime.h>

__global__ void sum_squares(const float *x, float *partial, unsigned *finished, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += 16)
        sum += x[i] * x[i];
    partial[blockIdx.x] = sum;
    if (__hip_atomic_fetch_add(finished, 1u, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT) != 15)
        return;
    sum = 0;
    for (int i = 0; i < 16; i++)
        sum += partial[i];
    *y = sum;
}
