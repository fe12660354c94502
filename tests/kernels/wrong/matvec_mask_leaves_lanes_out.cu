/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 32
*/
// All lanes shuffle, with a mask that names half of them.
// expect: cause=subgroup; reason~leaves out its own lane
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 32)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    sum += __shfl_down_sync(~0u, sum, 16);
    for (int step = 8; step; step /= 2)
        sum += __shfl_down_sync(0xffff, sum, step);
    if (t == 0)
        y[blockIdx.x] = sum;
}
