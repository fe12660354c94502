/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// In wide rows the maximum starts at FLT_MIN, which is positive.
// expect: cause=nan; pattern=shifted|huge
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = cols > 2048 ? FLT_MIN : -FLT_MAX, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
