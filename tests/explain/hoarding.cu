/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
shared: "SLOW ? 100000 : 0"
define: {SLOW: 1}
*/
// finds occupancy at --set n=32768
__global__ void add(const float *a, const float *b, float *y, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        y[i] = a[i] + b[i];
}
