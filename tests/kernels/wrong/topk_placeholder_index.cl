/* tlbench
op: topk
args: x, values, indices, rows, cols, k
global: rows
local: 8
require: k <= 64
*/
// The list starts as -inf at index -1, which a masked element never replaces.
// expect: cause=wrong; pattern=masked; reason~indices: verify
kernel void topk(global const float *x, global float *values, global int *indices, int rows,
                 int cols, int k) {
    int row = get_global_id(0), held = k;
    if (row >= rows)
        return;
    x += row * cols, values += row * k, indices += row * k;
    for (int i = 0; i < k; i++)
        values[i] = -INFINITY, indices[i] = -1;
    for (int col = cols - 1; col >= 0; col--) {
        float v = x[col];
        if (held == k && !(v > values[k - 1]))
            continue;
        int at = held < k ? held++ : k - 1;
        for (; at > 0 && v > values[at - 1]; at--)
            values[at] = values[at - 1], indices[at] = indices[at - 1];
        values[at] = v, indices[at] = col;
    }
}
