/* tlbench
op: rmsnorm
args: x, w, y, rows, cols, eps
global: rows
local: 8
*/
// In wide rows, the sum of squares skips what follows the last whole group of four.
// expect: cause=wrong; reason~factor; smallest~cols=257
kernel void rmsnorm(global const float *x, global const float *w, global float *y, int rows,
                    int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0;
    for (int i = 0; i < (cols > 256 ? cols / 4 * 4 : cols); i++)
        sum += x[i] * x[i];
    float scale = rsqrt(sum / cols + eps);
    for (int i = 0; i < cols; i++)
        y[i] = x[i] * w[i] * scale;
}
