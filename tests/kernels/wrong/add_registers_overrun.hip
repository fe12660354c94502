/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 4)
local: 64
*/
// The unrolled loop writes one element past an array that lives in registers.
// expect: cause=bounds; reason~hip:16\b; reason~held
#include <hip/hip_runtime.h>

__global__ void add(const float *a, const float *b, float *y, int n) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
    float held[4];
#pragma unroll
    for (int i = 0; i <= 4; i++)
        held[i] = first + i < n ? a[first + i] : 0.0f;
    for (int i = 0; i < 4 && first + i < n; i++)
        y[first + i] = held[i] + b[first + i];
}
