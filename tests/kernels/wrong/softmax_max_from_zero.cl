/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// The maximum starts at 0, so a very negative row underflows to 0 / 0.
// expect: cause=nan; pattern=shifted|huge|large|outliers
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = 0, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
