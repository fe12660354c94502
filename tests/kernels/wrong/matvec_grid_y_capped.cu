/* tlbench
op: matvec
args: a, x, y, k
groups: 1, min(m, 65535)
local: 32
*/
// The grid is capped at what its second dimension allows, and nothing loops over the rest.
// expect: cause=unwritten; smallest~m=65536
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    float sum = 0;
    for (int i = threadIdx.x; i < k; i += 32)
        sum += a[(size_t)blockIdx.y * k + i] * x[i];
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x == 0)
        y[blockIdx.y] = sum;
}
