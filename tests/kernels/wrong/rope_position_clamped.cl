/* tlbench
op: rope
args: x, y, tokens, heads, dim, pos, theta, interleaved
global: tokens * heads * dim / 2
local: 64
*/
// The position stops at 131071, as if it indexed a table.
// expect: cause=wrong; smallest~pos=
kernel void rope(global const float *x, global float *y, int tokens, int heads, int dim, int pos,
                 float theta, int interleaved) {
    int id = get_global_id(0), pairs = dim / 2, row = id / pairs, i = id % pairs;
    if (row >= tokens * heads)
        return;
    int first = row * dim + (interleaved ? 2 * i : i), second = first + (interleaved ? 1 : pairs);
    float angle = min(pos + row / heads, 131071) * pow(theta, -2.0f * i / dim);
    y[first] = x[first] * cos(angle) - x[second] * sin(angle);
    y[second] = x[first] * sin(angle) + x[second] * cos(angle);
}
