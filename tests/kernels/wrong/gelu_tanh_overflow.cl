/* tlbench
op: gelu
args: x, y, n
global: n
local: 64
*/
// Its own tanh is inf / inf past 10.
// expect: cause=nan
kernel void gelu(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float v = x[i], e = exp(1.5957691216f * (v + 0.044715f * v * v * v));
    y[i] = 0.5f * v * (1 + (e - 1) / (e + 1));
}
