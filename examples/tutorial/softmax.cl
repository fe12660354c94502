/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 64
require: rows * cols < 2e9  # indices are ints
*/
// One thread computes one row. This kernel has a bug, which docs/tutorial.md finds and mends.
__kernel void softmax(__global const float *x, __global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    int first = row * cols, end = first + cols;
    float top = 0.0f;
    for (int i = first; i < end; i++)
        top = fmax(top, x[i]);
    float total = 0.0f;
    for (int i = first; i < end; i++)
        total += exp(x[i] - top);
    for (int i = first; i < end; i++)
        y[i] = exp(x[i] - top) / total;
}
