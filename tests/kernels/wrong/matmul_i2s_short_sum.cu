/* tlbench
op: matmul_i2s
args: a, b, c, m, n, k
global: m * n
local: 128
*/
// Each of eight partial sums has 16 bits.
// expect: cause=wrong; pattern=saturated
__global__ void matmul(const signed char *a, const unsigned char *b, float *c, int m, int n,
                       int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, total = 0;
    if (i >= m * n)
        return;
    for (int lane = 0; lane < 8; lane++) {
        short sum = 0;
        for (int p = lane; p < k; p += 8)
            sum += a[i / n * k + p] * ((b[i % n * ((k + 3) / 4) + p / 4] >> p % 4 * 2 & 3) - 1);
        total += sum;
    }
    c[i] = total;
}
