/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// In wide rows the maximum covers whole vectors only, which is harmless until the tail leads by 88.
// expect: cause=nan
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    long row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < (cols > 1024 ? cols / 4 * 4 : cols); i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
