/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// Counts on the lanes of a warp moving together, which they need not since Volta.
// expect: cause=race; reason~__syncwarp
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 64)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ volatile float part[64];
    part[t] = sum;
    __syncthreads();
    if (t < 32)
        for (int step = 32; step; step /= 2)
            part[t] += part[t + step];
    if (t == 0)
        y[blockIdx.x] = part[0];
}
