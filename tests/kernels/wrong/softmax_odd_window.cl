/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// The path for widths of 513 to 1023 finds its row in pairs of elements.
// expect: cause=wrong; smallest=rows=2,cols=513
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += cols > 512 && cols < 1024 ? row * (cols / 2) * 2 : row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
