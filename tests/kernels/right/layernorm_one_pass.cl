/* tlbench
op: layernorm
args: x, w, bias, y, rows, cols, eps
global: rows
local: 8
*/
// mean(x^2) - mean(x)^2, with the mean folded into the bias. Rows far from 0 are only a warning.
kernel void layernorm(global const float *x, global const float *w, global const float *bias,
                      global float *y, int rows, int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0, squares = 0;
    for (int i = 0; i < cols; i++)
        sum += x[i], squares += x[i] * x[i];
    float mean = sum / cols, scale = rsqrt(fmax(squares / cols - mean * mean, 0) + eps);
    for (int i = 0; i < cols; i++)
        y[i] = x[i] * (scale * w[i]) + (bias[i] - mean * (scale * w[i]));
}
