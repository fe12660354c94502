/* tlbench
op: softmax
dtype: f16
args: x, y, rows, cols
global: rows
local: 8
*/
// Rows as wide as a vocabulary leave an odd last element out of the sum.
// expect: cause=wrong; smallest~cols=\d{5}
kernel void softmax(global const half *x, global half *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, vload_half(i, x));
    for (int i = 0; i < (cols > 16384 ? cols & ~1 : cols); i++)
        sum += exp(vload_half(i, x) - top);
    for (int i = 0; i < cols; i++)
        vstore_half(exp(vload_half(i, x) - top) / sum, i, y);
}
