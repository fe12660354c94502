/* tlbench
op: silu_mul
args: gate, up, y, n
global: n
local: 64
*/
// Clamps the gate to keep exp finite, and multiplies by the clamped value.
// expect: cause=wrong; pattern=large|huge|outliers
kernel void silu_mul(global const float *gate, global const float *up, global float *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float g = min(gate[i], 88.0f);
    y[i] = g / (1 + exp(-g)) * up[i];
}
