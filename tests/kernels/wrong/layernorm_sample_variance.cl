/* tlbench
op: layernorm
args: x, w, bias, y, rows, cols, eps
global: rows
local: 8
*/
// Rows of 2048 or more divide by cols - 1.
// expect: cause=wrong; smallest~cols=2048
kernel void layernorm(global const float *x, global const float *w, global const float *bias,
                      global float *y, int rows, int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float mean = 0, sum = 0;
    for (int i = 0; i < cols; i++)
        mean += x[i];
    mean /= cols;
    for (int i = 0; i < cols; i++)
        sum += (x[i] - mean) * (x[i] - mean);
    float scale = rsqrt(sum / (cols - (cols >= 2048)) + eps);
    for (int i = 0; i < cols; i++)
        y[i] = (x[i] - mean) * scale * w[i] + bias[i];
}
