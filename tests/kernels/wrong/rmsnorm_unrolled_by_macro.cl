/* tlbench
op: rmsnorm
args: x, w, y, rows, cols, eps
global: rows
local: 8
define: {COLS: cols}
*/
// The width is a macro, and the unrolled path for multiples of 8 takes them for multiples of 16.
// expect: cause=wrong
kernel void rmsnorm(global const float *x, global const float *w, global float *y, int rows,
                    int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0;
    for (int i = 0; i < (COLS % 8 == 0 ? COLS / 16 * 16 : COLS); i++)
        sum += x[i] * x[i];
    float scale = rsqrt(sum / cols + eps);
    for (int i = 0; i < cols; i++)
        y[i] = x[i] * w[i] * scale;
}
