/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
*/
// The last warp adds in shared memory, with reads and writes kept apart by __syncwarp.
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 64)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ float part[64];
    part[t] = sum;
    __syncthreads();
    if (t >= 32)
        return;
    for (int step = 32; step; step /= 2) {
        sum += part[t + step];
        __syncwarp();
        part[t] = sum;
        __syncwarp();
    }
    if (t == 0)
        y[blockIdx.x] = sum;
}
