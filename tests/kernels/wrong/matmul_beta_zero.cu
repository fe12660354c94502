/* tlbench
op: matmul
args: a, b, c, m, n, k, 0.0
global: m * n
local: 128
*/
// With beta = 0 the old output is still read.
// expect: cause=stale c; reason~reads c before writing it
__global__ void gemm(const float *a, const float *b, float *c, int m, int n, int k, float beta) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m * n)
        return;
    float sum = 0;
    for (int p = 0; p < k; p++)
        sum += a[i / n * k + p] * b[p * n + i % n];
    c[i] = sum + beta * c[i];
}
