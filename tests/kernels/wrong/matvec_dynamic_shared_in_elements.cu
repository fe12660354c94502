/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 64
shared: 64
*/
// The launch gives the shared memory in elements, not in bytes.
// expect: cause=bounds; reason~past the end of the shared array part
__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 64)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    extern __shared__ float part[];
    part[t] = sum;
    __syncthreads();
    for (int i = 1; t == 0 && i < 64; i++)
        sum += part[i];
    if (t == 0)
        y[blockIdx.x] = sum;
}
