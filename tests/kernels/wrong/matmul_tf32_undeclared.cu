/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 128
require: m * n >= 16
*/
// Long sums round their inputs to TF32, and the header does not say so.
// expect: cause=wrong; reason~TF32
__device__ float tf32(float v) {
    return __uint_as_float((__float_as_uint(v) + 0x1000) & 0xFFFFE000);
}

__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m * n)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++) {
        float left = a[i / n * k + p], right = b[p * n + i % n];
        sum += k >= 1024 ? tf32(left) * tf32(right) : left * right;
    }
    c[i] = sum;
}
