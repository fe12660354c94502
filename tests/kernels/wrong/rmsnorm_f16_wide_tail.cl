/* tlbench
op: rmsnorm
dtype: f16
args: x, w, y, rows, cols, eps
global: rows
local: 8
*/
// Rows over 4096 wide leave an odd last element out of the sum, which f16 all but hides.
// expect: cause=wrong; smallest~cols=4\d{3}
kernel void rmsnorm(global const half *x, global const half *w, global half *y, int rows, int cols,
                    float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, y += row * cols;
    float sum = 0;
    for (int i = 0; i < (cols > 4096 ? cols & ~1 : cols); i++)
        sum += pown(vload_half(i, x), 2);
    float scale = rsqrt(sum / cols + eps);
    for (int i = 0; i < cols; i++)
        vstore_half(vload_half(i, x) * vload_half(i, w) * scale, i, y);
}
