/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// The input row is found from a 16-bit number.
// expect: cause=wrong; smallest~rows=65537
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += (ushort)row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
