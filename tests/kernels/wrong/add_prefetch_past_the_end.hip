/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 4)
local: 64
*/
// The last pass fetches an element that is never used, from behind the buffer.
// expect: cause=bounds; reason~hip:18\b
#include <hip/hip_runtime.h>

__global__ void add(const float *a, const float *b, float *y, int n) {
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
    if (first >= n)
        return;
    float next = a[first];
    for (int i = first; i < min(first + 4, n); i++) {
        float now = next;
        next = __ldg(a + i + 1);
        y[i] = now + b[i];
    }
}
