/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// Every lane of a warp writes the same total to one place, and unset totals are read but not chosen.
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 128)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ float totals[32];
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    totals[t / 32] = sum;
    __syncthreads();
    float total = totals[t % 32];
    sum = t % 32 < 4 ? total : 0;
    for (int step = 16; step; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    y[blockIdx.x] = sum;
}
