/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 1
*/
// Rows start on a float4's alignment only where their length is a multiple of 4.
// expect: cause=misaligned; reason~hip:16\b
#include <hip/hip_runtime.h>

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    a += size_t(blockIdx.x) * k;
    float sum = 0;
    int p = 0;
    for (; p + 4 <= k; p += 4) {
        float4 v = *reinterpret_cast<const float4 *>(a + p);
        sum += v.x * x[p] + v.y * x[p + 1] + v.z * x[p + 2] + v.w * x[p + 3];
    }
    for (; p < k; p++)
        sum += a[p] * x[p];
    y[blockIdx.x] = sum;
}
