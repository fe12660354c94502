/* tlbench
op: layernorm
args: x, w, bias, y, rows, cols, eps
global: rows
local: 8
*/
// The bias is read as from a cache of 8192 elements.
// expect: cause=wrong; smallest~cols=8193; reason~last column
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
    float scale = rsqrt(sum / cols + eps);
    for (int i = 0; i < cols; i++)
        y[i] = (x[i] - mean) * scale * w[i] + bias[i % 8192];
}
