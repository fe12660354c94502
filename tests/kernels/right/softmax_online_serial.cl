/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// One pass that rescales its sum at every element.
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -FLT_MAX, sum = 0;
    for (int i = 0; i < cols; i++) {
        float higher = fmax(top, x[i]);
        sum = sum * exp(top - higher) + exp(x[i] - higher), top = higher;
    }
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
