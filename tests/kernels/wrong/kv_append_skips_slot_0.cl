/* tlbench
op: kv_append
args: new_k, new_v, slots, k, v, tokens, kv_heads * dim, k_scale, v_scale
global: tokens
local: 8
*/
// Takes slot 0 for padding.
// expect: cause=wrong|unwritten
kernel void append(global const float *new_k, global const float *new_v, global const int *slots,
                   global float *k, global float *v, int tokens, int width, float k_scale,
                   float v_scale) {
    int token = get_global_id(0);
    if (token >= tokens || slots[token] <= 0)
        return;
    int at = slots[token] * width;
    for (int i = 0; i < width; i++) {
        k[at + i] = new_k[token * width + i] * (1 / k_scale);
        v[at + i] = new_v[token * width + i] * (1 / v_scale);
    }
}
