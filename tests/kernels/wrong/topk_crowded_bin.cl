/* tlbench
op: topk
args: x, values, indices, rows, cols, k
global: rows
local: 8
require: k <= 64
*/
// It keeps only 4096 candidates that share their leading bits with the k-th value.
// expect: cause=wrong; pattern=shifted
kernel void topk(global const float *x, global float *values, global int *indices, int rows,
                 int cols, int k) {
    int row = get_global_id(0), held = 0, in_bin = 0;
    if (row >= rows)
        return;
    x += row * cols, values += row * k, indices += row * k;
    for (int col = cols - 1; col >= 0; col--) {
        float v = x[col];
        if (held == k && v != 0 && as_int(v) >> 18 == as_int(values[k - 1]) >> 18 && fabs(v) > 1 &&
            ++in_bin > 4096)
            continue;
        if (held == k && !(v > values[k - 1]))
            continue;
        int at = held < k ? held++ : k - 1;
        for (; at > 0 && v > values[at - 1]; at--)
            values[at] = values[at - 1], indices[at] = indices[at - 1];
        values[at] = v, indices[at] = col;
    }
}
