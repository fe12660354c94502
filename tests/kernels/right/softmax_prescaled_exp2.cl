/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// Scales by log2(e) first, and keeps the exponentials in the output.
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++)
        top = fmax(top, y[i] = x[i] * M_LOG2E_F);
    for (int i = cols; i--;)
        sum += y[i] = exp2(y[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] *= 1 / sum;
}
