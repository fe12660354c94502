/* tlbench
op: ../ops/quantize_rows.py
args: x, q, s, rows, cols
global: rows
local: 8
*/
// The factor is off in its twelfth bit, which moves more than the ties.
// expect: cause=wrong; reason~^q:
kernel void quantize(global const half *x, global char *q, global float *s, int rows, int cols) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    float top = 0;
    for (int i = row * cols; i < (row + 1) * cols; i++)
        top = fmax(top, fabs(vload_half(i, x)));
    s[row] = top / 127;
    for (int i = row * cols; i < (row + 1) * cols; i++)
        q[i] = convert_char_sat_rte(vload_half(i, x) * (127.03f / top));
}
