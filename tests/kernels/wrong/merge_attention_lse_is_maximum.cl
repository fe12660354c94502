/* tlbench
op: merge_attention
args: a, lse_a, b, lse_b, o, lse, tokens * heads, dim
global: tokens * heads
local: 8
*/
// Its output is right, but it passes on the larger log-sum-exp alone.
// expect: cause=wrong; reason~lse
kernel void merge(global const float *a, global const float *lse_a, global const float *b,
                  global const float *lse_b, global float *o, global float *lse, int rows,
                  int dim) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float top = fmax(fmax(lse_a[row], lse_b[row]), -FLT_MAX);
    float whole = top + log(exp(lse_a[row] - top) + exp(lse_b[row] - top));
    lse[row] = fmax(lse_a[row], lse_b[row]);
    whole = fmax(whole, -FLT_MAX);
    for (int i = row * dim; i < (row + 1) * dim; i++)
        o[i] = exp(lse_a[row] - whole) * a[i] + exp(lse_b[row] - whole) * b[i];
}
