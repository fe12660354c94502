/* tlbench
op: rmsnorm
dtype: [f16, bf16]
args: x, w, y, rows, cols, eps
global: rows
local: 8
*/
// Rounds the normalised value to the dtype before the weight, as Llama does.
kernel void rmsnorm(in T x[], in T w[], inout T y[], int rows, int cols, float eps) {
    int first = global_id(0) * cols;
    if (global_id(0) >= rows)
        return;
    float sum = 0.0f;
    for (int i = first; i < first + cols; i++)
        sum += load(x, i) * load(x, i);
    for (int i = first; i < first + cols; i++) {
        store(y, i, load(x, i) * rsqrt(sum / float(cols) + eps));
        store(y, i, load(y, i) * load(w, i - first));
    }
}
