/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// The two warps wait at different barriers.
// expect: cause=barrier; reason~at another
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 64)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ float upper[32];
    if (t >= 32) {
        upper[t - 32] = sum;
        __syncthreads();
    } else {
        __syncthreads();
        sum += upper[t];
        for (int step = 16; step; step /= 2)
            sum += __shfl_down_sync(~0u, sum, step);
        if (t == 0)
            y[blockIdx.x] = sum;
    }
}
