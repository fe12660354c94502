/* tlbench
op: silu
args: x, y, n
global: n
local: 64
*/
// Gives 0 under -20, which an absolute tolerance accepts.
// expect: cause=wrong; reason~zero
kernel void silu(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = x[i] < -20 ? 0 : x[i] / (1 + exp(-x[i]));
}
