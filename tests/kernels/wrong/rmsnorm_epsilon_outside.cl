/* tlbench
op: rmsnorm
args: x, w, y, rows, cols, eps
global: rows
local: 8
*/
// In wide rows, epsilon is added after the root.
// expect: cause=wrong; reason~factor
kernel void rmsnorm(global const float *x, global const float *w, global float *y, int rows,
                    int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0;
    for (int i = 0; i < cols; i++)
        sum += x[i] * x[i];
    float scale = cols > 1024 ? 1 / (sqrt(sum / cols) + eps) : rsqrt(sum / cols + eps);
    for (int i = 0; i < cols; i++)
        y[i] = x[i] * w[i] * scale;
}
