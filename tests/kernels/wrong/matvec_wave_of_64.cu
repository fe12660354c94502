/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// Written for waves of 64: on warps of 32, half of the threads' sums are lost.
// expect: cause=wrong; smallest~k=33
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    float sum = 0;
    for (int i = threadIdx.x; i < k; i += 64)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    for (int step = warpSize / 2; step; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x == 0)
        y[blockIdx.x] = sum;
}
