/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 32
*/
// Lanes without a term leave early, and the others still add what they shuffle from them.
// expect: cause=subgroup; reason~has ended
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 32)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    if (t >= k)
        return;
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (t == 0)
        y[blockIdx.x] = sum;
}
