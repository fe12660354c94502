/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// Lanes 2 and 3 shuffle from lanes outside the mask, and nobody uses what they get.
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 128)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ float totals[4];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (t % 32 == 0)
        totals[t / 32] = sum;
    __syncthreads();
    if (t < 4) {
        sum = totals[t];
        sum += __shfl_down_sync(0xf, sum, 2);
        sum += __shfl_down_sync(0xf, sum, 1);
    }
    if (t == 0)
        y[blockIdx.x] = sum;
}
