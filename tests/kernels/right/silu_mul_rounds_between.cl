/* tlbench
op: silu_mul
dtype: f16
args: gate, up, y, n
global: n
local: 64
*/
// Rounds the activation to f16 before it multiplies, as two separate ops would.
kernel void silu_mul(global const half *gate, global const half *up, global half *y, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float g = vload_half(i, gate);
    vstore_half(g / (1 + exp(-g)), i, y);
    vstore_half(vload_half(i, y) * vload_half(i, up), i, y);
}
