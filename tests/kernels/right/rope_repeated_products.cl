/* tlbench
op: rope
args: x, y, tokens * heads, heads, dim, pos, theta
global: tokens * heads
local: 8
require: interleaved == 1
*/
// Gets each angle from the one before, as ggml does.
kernel void rope(global const float2 *x, global float2 *y, int rows, int heads, int dim, int pos,
                 float theta) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float angle = pos + row / heads, ratio = pow(theta, -2.0f / dim);
    for (int i = row * dim / 2; i < (row + 1) * dim / 2; i++, angle *= ratio)
        y[i] = x[i] * cos(angle) + (float2)(-x[i].y, x[i].x) * sin(angle);
}
