/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// Other warps may add to the total before thread 0 has cleared it.
// expect: cause=race; reason~total
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 128)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    __shared__ float total;
    if (t == 0)
        total = 0;
    atomicAdd(&total, sum);
    __syncthreads();
    if (t == 0)
        y[blockIdx.x] = total;
}
