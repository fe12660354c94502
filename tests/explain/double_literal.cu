/* tlbench
op: silu
args: x, y, n
global: n
local: 128
define: {SLOW: 1}
*/
// finds f64 at --set n=4096
__global__ void silu(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = SLOW ? x[i] / (1.0 + exp(-1.0 * x[i])) : x[i] / (1.0f + expf(-x[i])); // planted
}
