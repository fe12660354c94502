/* tlbench
op: rmsnorm
dtype: f16
args: x, w, y, rows, cols, eps
global: rows
local: 8
require: cols >= 32
*/
// Each square is rounded to f16, where it overflows past 255.
// expect: cause=wrong; pattern=outliers
float to_f16(float v) {
    ushort bits;
    vstore_half(v, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}

kernel void rmsnorm(global const half *x, global const half *w, global half *y, int rows, int cols,
                    float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0;
    for (int i = 0; i < cols; i++)
        sum += to_f16(pown(vload_half(i, x), 2));
    float scale = rsqrt(sum / cols + eps);
    for (int i = 0; i < cols; i++)
        vstore_half(vload_half(i, x) * vload_half(i, w) * scale, i, y);
}
