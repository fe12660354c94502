/* tlbench
op: kv_append
args: new_k, new_v, slots, k, v, tokens, kv_heads * dim, k_scale, v_scale
global: tokens
local: 8
*/
// Stores padding in slot 0.
// expect: cause=modified [kv]|nan|wrong
kernel void append(global const float *new_k, global const float *new_v, global const int *slots,
                   global float *k, global float *v, int tokens, int width, float k_scale,
                   float v_scale) {
    int token = get_global_id(0);
    if (token >= tokens)
        return;
    int at = max(slots[token], 0) * width;
    for (int i = 0; i < width; i++) {
        k[at + i] = new_k[token * width + i] * (1 / k_scale);
        v[at + i] = new_v[token * width + i] * (1 / v_scale);
    }
}
