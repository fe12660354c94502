/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 8
*/
// A slice that is all -inf gives exp(-inf - -inf).
// expect: cause=nan; pattern=masked
kernel void softmax(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float top = -FLT_MAX, sum = 0;
    for (int first = 0; first < cols; first += 256) {
        float own_top = -INFINITY, own_sum = 0;
        for (int i = first; i < min(first + 256, cols); i++)
            own_top = fmax(own_top, x[i]);
        for (int i = first; i < min(first + 256, cols); i++)
            own_sum += exp(x[i] - own_top);
        float higher = fmax(top, own_top);
        sum = sum * exp(top - higher) + own_sum * exp(own_top - higher), top = higher;
    }
    for (int i = 0; i < cols; i++)
        y[i] = exp(x[i] - top) / sum;
}
