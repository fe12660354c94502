/* tlbench
op: layernorm
args: x, w, bias, y, rows, cols, eps
global: rows
local: 8
*/
// Welford's running mean and variance.
kernel void layernorm(global const float *x, global const float *w, global const float *bias,
                      global float *y, int rows, int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float mean = 0, squares = 0;
    for (int i = 0; i < cols; i++) {
        float step = x[i] - mean;
        mean += step / (i + 1);
        squares += step * (x[i] - mean);
    }
    for (int i = 0; i < cols; i++)
        y[i] = (x[i] - mean) * rsqrt(squares / cols + eps) * w[i] + bias[i];
}
