/* tlbench
op: kv_append
dtype: [f32, f16, bf16]
args: new_k, new_v, slots, k, v, tokens, kv_heads * dim, k_scale, v_scale
groups: min(cdiv(tokens * kv_heads * dim, 256), max_groups)
local: 256
*/
/* One thread for each element. */
#include "../shared/grid.inc"

kernel void append(in T new_k[], in T new_v[], in int slots[], inout T k[], inout T v[],
                   int tokens, int width, float k_scale, float v_scale) {
    GRID_LOOP(i, tokens * width) {
        int slot = load(slots, i / width);
        if (slot >= 0) {
            store(k, slot * width + i % width, load(new_k, i) / k_scale);
            store(v, slot * width + i % width, load(new_v, i) / v_scale);
        }
    }
}
