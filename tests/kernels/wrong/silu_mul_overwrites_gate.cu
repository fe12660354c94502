/* tlbench
op: silu_mul
args: gate, up, y, n
global: n
local: 256
*/
// The activation is left in the input.
// expect: cause=modified gate; reason~modifies its input gate
__global__ void silu_mul(float *gate, const float *up, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    gate[i] /= 1 + expf(-gate[i]);
    y[i] = gate[i] * up[i];
}
