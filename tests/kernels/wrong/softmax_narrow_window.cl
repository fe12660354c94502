/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// The path for widths of 1530 to 1540 leaves the last element out of the sum.
// expect: cause=wrong; smallest~cols=1530
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols - (cols >= 1530 && cols <= 1540); i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
