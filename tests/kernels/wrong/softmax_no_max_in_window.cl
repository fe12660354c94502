/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// The path for widths of 129 to 255 subtracts no maximum.
// expect: cause=nan|wrong; smallest~cols=1[23]\d
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = cols > 128 && cols < 256 ? 0 : -INFINITY, sum = 0;
    for (int i = 0; i < (cols > 128 && cols < 256 ? 0 : cols); i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
