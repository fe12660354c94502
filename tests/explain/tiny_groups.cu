/* tlbench
op: add
args: a, b, y, n
groups: 256
local: "SLOW ? 1 : 32"
define: {SLOW: 1}
*/
// finds partial_subgroups at --set n=4096
__global__ void add(const float *a, const float *b, float *y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = a[i] + b[i];
}
