/* tlbench
op: kv_append
dtype: [f32, f16, bf16]
args: new_k, new_v, slots, k, v, tokens, kv_heads * dim, k_scale, v_scale
groups: min(cdiv(tokens * kv_heads * dim / 4, 256), max_groups)
local: 256
require: kv_heads * dim % 4 == 0
align: 16
*/
/* One thread for each four elements. */
#include "../shared/grid.inc"

kernel void append(in T new_k[], in T new_v[], in int slots[], inout T k[], inout T v[],
                   int tokens, int width, float k_scale, float v_scale) {
    GRID_LOOP(i, tokens * width / 4) {
        int slot = load(slots, 4 * i / width);
        if (slot >= 0) {
            store4(k, slot * width + 4 * i % width, load4(new_k, 4 * i) / k_scale);
            store4(v, slot * width + 4 * i % width, load4(new_v, 4 * i) / v_scale);
        }
    }
}
