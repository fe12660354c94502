/* tlbench
op: kv_append
dtype: [f32, f16, bf16]
types: {k: f8e4m3, v: f8e4m3}
args: new_k, new_v, slots, k, v, tokens, kv_heads * dim, k_scale, v_scale
groups: min(cdiv(tokens * kv_heads * dim / 4, 256), max_groups)
local: 256
require: kv_heads * dim % 4 == 0
align: 16
*/
/* One thread for each four elements, which make a word of the cache. */
#include "../shared/grid.inc"

uint word_of(float4 x) {
    return f8e4m3_bits(x.x) | f8e4m3_bits(x.y) << 8 | f8e4m3_bits(x.z) << 16 | f8e4m3_bits(x.w) << 24;
}

kernel void append(in T new_k[], in T new_v[], in int slots[], inout f8e4m3 k[],
                   inout f8e4m3 v[], int tokens, int width, float k_scale, float v_scale) {
    GRID_LOOP(i, tokens * width / 4) {
        int slot = load(slots, 4 * i / width);
        if (slot >= 0) {
            store_u32(k, slot * width + 4 * i % width, word_of(load4(new_k, 4 * i) / k_scale));
            store_u32(v, slot * width + 4 * i % width, word_of(load4(new_v, 4 * i) / v_scale));
        }
    }
}
