/* tlbench
op: layernorm
dtype: bf16
args: x, w, bias, y, cols, eps
groups: rows
local: 16
*/
// Wide rows leave their first element out of the variance.
// expect: cause=wrong
kernel void layernorm(in T x[], in T w[], in T bias[], out T y[], int cols, float eps) {
    int row = group_id(0) * cols;
    float sum = 0.0f, squares = 0.0f;
    for (int i = local_id(0); i < cols; i += 16)
        sum += load(x, row + i);
    float mean = group_sum(sum) / float(cols);
    for (int i = local_id(0) + (cols > 4096 ? 1 : 0); i < cols; i += 16)
        squares += (load(x, row + i) - mean) * (load(x, row + i) - mean);
    float scale = rsqrt(group_sum(squares) / float(cols) + eps);
    for (int i = local_id(0); i < cols; i += 16)
        store(y, row + i, (load(x, row + i) - mean) * scale * load(w, i) + load(bias, i));
}
