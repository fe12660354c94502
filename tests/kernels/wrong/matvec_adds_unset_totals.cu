/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// Only four of the 32 totals are written; the others are multiplied by 0.
// expect: cause=unset; reason~totals\[
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 128)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ float totals[32];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (t % 32 == 0)
        totals[t / 32] = sum;
    __syncthreads();
    sum = totals[t % 32] * (t % 32 < 4);
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    if (t == 0)
        y[blockIdx.x] = sum;
}
