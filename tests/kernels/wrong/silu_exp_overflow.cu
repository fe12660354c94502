/* tlbench
op: silu
args: x, y, n
global: n
local: 256
*/
// exp(x) / (1 + exp(x)) is inf / inf past 89.
// expect: cause=nan; pattern=large|huge|outliers
__global__ void silu(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = x[i] * (expf(x[i]) / (1 + expf(x[i])));
}
