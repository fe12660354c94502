/* tlbench
op: silu
args: x, y, n
global: n
local: 64
*/
// exp(x) / (1 + exp(x)) is inf / inf past 89.
// expect: cause=nan; pattern=large|huge|outliers
kernel void silu(global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] = x[i] * (exp(x[i]) / (1 + exp(x[i])));
}
