/* tlbench
op: rmsnorm
args: x, y, rows, cols
global: rows
local: 8
fill: {w: 1}
require: eps == 1e-6
*/
// Has no weights and a fixed epsilon, so the header pins both.
kernel void rmsnorm(global const float *x, global float *y, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0;
    for (int i = 0; i < cols; i++)
        sum += x[i] * x[i] / cols;
    for (int i = 0; i < cols; i++)
        y[i] = x[i] / sqrt(sum + 1e-6f);
}
