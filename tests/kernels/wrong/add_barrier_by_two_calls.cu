/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// Each half of the group has a call of its own, though both are on one line.
// expect: cause=barrier; reason~another call
__device__ __forceinline__ float meet(float value) {
    __syncthreads();
    return value;
}

__global__ void add(const float *a, const float *b, float *y, int n) {
    int i = blockIdx.x * 64 + threadIdx.x, at = i < n ? i : 0;
    float sum = i % 64 < 32 ? meet(a[at]) + b[at] : meet(b[at]) + a[at];
    if (i < n)
        y[i] = sum;
}
