/* tlbench
op: merge_attention
args: a, lse_a, b, lse_b, o, lse, tokens * heads, dim
global: tokens * heads
local: 8
*/
// Subtracts no maximum.
// expect: cause=nan|wrong; pattern=shifted|large
kernel void merge(global const float *a, global const float *lse_a, global const float *b,
                  global const float *lse_b, global float *o, global float *lse, int rows,
                  int dim) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float top = 0;
    float whole = top + log(exp(lse_a[row] - top) + exp(lse_b[row] - top));
    lse[row] = whole;
    whole = fmax(whole, -FLT_MAX);
    for (int i = row * dim; i < (row + 1) * dim; i++)
        o[i] = exp(lse_a[row] - whole) * a[i] + exp(lse_b[row] - whole) * b[i];
}
