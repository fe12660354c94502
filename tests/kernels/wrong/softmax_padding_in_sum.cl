/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// In wide rows, the zeros that pad the last vector count in the sum.
// expect: cause=wrong
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    if (cols > 4096 && cols % 4)
        sum += (4 - cols % 4) * exp(-top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
