/* tlbench
op: rmsnorm
dtype: f16
types: {w: f32, y: f32}
args: x, w, y, rows, cols, eps
global: rows
local: 64
require: cols <= 4096
*/
// Reads f16, and keeps all the digits of f32.
kernel void rmsnorm(in T x[], in float w[], out float y[], int rows, int cols, float eps) {
    int row = global_id(0);
    if (row >= rows)
        return;
    float squares = 0.0f;
    for (int i = 0; i < cols; i++)
        squares += load(x, row * cols + i) * load(x, row * cols + i);
    for (int i = 0; i < cols; i++) {
        float normed = load(x, row * cols + i) * rsqrt(squares / float(cols) + eps);
        store(y, row * cols + i, normed * load(w, i));
    }
}
