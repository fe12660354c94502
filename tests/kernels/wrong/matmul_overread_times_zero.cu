/* tlbench
op: matmul
args: a, b, c, m, n, k
global: m * n
local: 128
*/
// Only b is masked in the last step of k, so a is read past its end and multiplied by 0.
// expect: cause=overread a; reason~past the end of a
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m * n)
        return;
    float sum = 0;
    for (int p = 0; p < (k + 7) / 8 * 8; p++)
        sum += a[i / n * k + p] * (p < k ? b[p * n + i % n] : 0.0f);
    c[i] = sum;
}
