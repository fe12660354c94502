/* tlbench
op: ../ops/rms_gradient.c
require: cols > 1
args: x, dy, dx, rows, cols
global: rows
local: 8
*/
// Its epsilon is twice too large.
// expect: cause=wrong
kernel void gradient(global const float *x, global const float *dy, global float *dx, int rows,
                     int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, dy += row * cols, dx += row * cols;
    float squares = 0, along = 0;
    for (int i = 0; i < cols; i++)
        squares += x[i] * x[i];
    float r = rsqrt(squares / cols + 2e-6f);
    for (int i = 0; i < cols; i++)
        along += x[i] * r * dy[i];
    for (int i = 0; i < cols; i++)
        dx[i] = r * (dy[i] - x[i] * r * along / cols);
}
