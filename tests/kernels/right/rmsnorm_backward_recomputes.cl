/* tlbench
op: rmsnorm_backward
args: x, w, dy, dx, dw, rows, cols, eps, weight_offset
zero: dw
global: 1
local: 1
require: rows * cols <= 100000
*/
// As in ggml, it forms its own rstd.
kernel void rmsnorm_backward(global const float *x, global const float *w, global const float *dy,
                             global float *dx, global float *dw, int rows, int cols, float eps,
                             float offset) {
    for (int row = 0; row < rows; row++, x += cols, dy += cols, dx += cols) {
        float squares = 0, along = 0;
        for (int i = 0; i < cols; i++) {
            squares += x[i] * x[i];
            along += dy[i] * (w[i] + offset) * x[i];
        }
        float scale = rsqrt(squares / cols + eps);
        for (int i = 0; i < cols; i++) {
            dx[i] = scale * (dy[i] * (w[i] + offset) - x[i] * scale * scale * along / cols);
            dw[i] += dy[i] * x[i] * scale;
        }
    }
}
