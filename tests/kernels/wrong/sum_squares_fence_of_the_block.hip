/* tlbench
op: sum_squares
args: x, partial, finished, y, n
groups: 16
local: 1
scratch: {partial: "f32[16]", finished: "u32[1]"}
zero: finished
*/
// The fence reaches only the block, and another block reads the partial sum.
// expect: cause=race; reason~hip:17\b; reason~hip:23\b
#include <hip/hip_runtime.h>

__global__ void sum_squares(const float *x, float *partial, unsigned *finished, float *y, int n) {
    float sum = 0;
    for (int i = blockIdx.x; i < n; i += 16)
        sum += x[i] * x[i];
    partial[blockIdx.x] = sum;
    __threadfence_block();
    if (atomicAdd(finished, 1) != 15)
        return;
    sum = 0;
    for (int i = 0; i < 16; i++)
        sum += partial[i];
    *y = sum;
}
