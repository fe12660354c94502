/* tlbench
op: add_rmsnorm
dtype: f16
args: x, residual, w, rows, cols, eps
inplace: {y: x, total: residual}
global: rows
local: 8
*/
// As in vLLM, it works in place, and rounds both the sum and the normalised value.
float rounded(float v) {
    ushort bits;
    vstore_half(v, 0, (half *)&bits);
    return vload_half(0, (half *)&bits);
}

kernel void add_rmsnorm(global half *x, global half *residual, global const half *w, int rows,
                        int cols, float eps) {
    int row = get_global_id(0);
    if (row >= rows)
        return;
    x += row * cols, residual += row * cols;
    float squares = 0;
    for (int i = 0; i < cols; i++) {
        float sum = rounded(vload_half(i, x) + vload_half(i, residual));
        squares += sum * sum;
        vstore_half(sum, i, residual);
    }
    float scale = rsqrt(squares / cols + eps);
    for (int i = 0; i < cols; i++)
        vstore_half(rounded(vload_half(i, residual) * scale) * vload_half(i, w), i, x);
}
