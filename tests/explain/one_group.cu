/* tlbench
op: add
args: a, b, y, n
groups: "SLOW ? 1 : 256"
local: 256
define: {SLOW: 1}
*/
// finds few_groups at --set n=65536
__global__ void add(const float *a, const float *b, float *y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = a[i] + b[i];
}
