/* tlbench
op: layernorm_backward
args: x, w, dy, mean, rstd, dx, dw, dbias, rows, cols
accumulate: dx, dw, dbias
global: 1
local: 1
require: rows * cols <= 100000
*/
// As in llm.c, it adds to its outputs. As in PyTorch, it multiplies x - mean out.
kernel void layernorm_backward(global const float *x, global const float *w, global const float *dy,
                               global const float *mean, global const float *rstd, global float *dx,
                               global float *dw, global float *dbias, int rows, int cols) {
    for (int row = 0; row < rows; row++, x += cols, dy += cols, dx += cols) {
        float plain = 0, along = 0;
        for (int i = 0; i < cols; i++) {
            plain += dy[i] * w[i];
            along += dy[i] * w[i] * x[i];
        }
        along = (along - plain * mean[row]) * rstd[row];
        for (int i = 0; i < cols; i++) {
            float normal = x[i] * rstd[row] - mean[row] * rstd[row];
            dx[i] += rstd[row] * (dy[i] * w[i] - (plain + normal * along) / cols);
            dw[i] += dy[i] * normal;
            dbias[i] += dy[i];
        }
    }
}
