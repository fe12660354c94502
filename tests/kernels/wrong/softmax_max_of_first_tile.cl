/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// The maximum comes from the first 1024 elements only.
// expect: cause=nan; pattern=huge|masked|outliers
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < min(cols, 1024); i++)
        top = fmax(top, x[i]);
    for (int i = 0; i < cols; i++)
        sum += exp(x[i] - top);
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
