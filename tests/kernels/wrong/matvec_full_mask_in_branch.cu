/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// Four lanes shuffle with a mask of 32, while the others wait at the next barrier.
// expect: cause=subgroup; reason~names lane 4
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
        sum += __shfl_xor_sync(~0u, sum, 2);
        sum += __shfl_xor_sync(~0u, sum, 1);
    }
    __syncthreads();
    if (t == 0)
        y[blockIdx.x] = sum;
}
