/* tlbench
op: layernorm
args: x, w, bias, y, rows, cols, eps
global: rows
local: 8
*/
// A row without variance is scaled by 0 / 0.
// expect: cause=nan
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
    float scale = sqrt(sum / (sum / cols + eps)) * rsqrt(sum);
    for (int i = 0; i < cols; i++)
        y[i] = (x[i] - mean) * scale * w[i] + bias[i];
}
