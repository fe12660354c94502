/* tlbench
op: gelu
args: x, y, n
global: n
local: 64
*/
// 0.044715 is cut to 0.0447.
// expect: cause=wrong
kernel void gelu(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = x[i] / (1 + exp(-1.5957691216f * x[i] * (1 + 0.0447f * x[i] * x[i])));
}
