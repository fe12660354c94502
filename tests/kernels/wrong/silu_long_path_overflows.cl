/* tlbench
op: silu
args: x, y, n
global: n
local: 64
*/
// Only the path for long inputs uses exp(x) / (1 + exp(x)).
// expect: cause=nan; pattern=large|huge|outliers
kernel void silu(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = n >> 15 ? x[i] * (exp(x[i]) / (1 + exp(x[i]))) : x[i] / (1 + exp(-x[i]));
}
