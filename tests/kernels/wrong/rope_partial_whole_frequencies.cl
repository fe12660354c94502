/* tlbench
op: rope
args: x, y, tokens * heads, heads, dim, rotary_dim / 2
global: tokens * heads
local: 8
*/
// Turns a part of each head, with the frequencies of a whole one.
// expect: cause=wrong; smallest~rotary_dim=
kernel void rope(global const float *x, global float *y, int rows, int heads, int dim, int pairs) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * dim, y += row * dim;
    for (int i = 0; i < pairs; i++) {
        float angle = (row / heads) * pow(10000.0f, -2.0f * i / dim);
        y[i] = x[i] * cos(angle) - x[i + pairs] * sin(angle);
        y[i + pairs] = x[i] * sin(angle) + x[i + pairs] * cos(angle);
    }
    for (int i = 2 * pairs; i < dim; i++)
        y[i] = x[i];
}
