/* tlbench
op: gelu
args: x, y, n
global: n
local: 64
*/
// x sigmoid(2 z), with the native exponential.
kernel void gelu(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = x[i] / (1 + native_exp(-1.5957691216f * x[i] * (1 + 0.044715f * x[i] * x[i])));
}
