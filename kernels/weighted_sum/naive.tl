/* tlbench
op: weighted_sum
dtype: [f32, f16, bf16]
args: p, v, o, heads, kv_heads, kv_len, dim
groups: min(cdiv(heads * dim, 64), max_groups)
local: 64
*/
/* One thread for each output. */
#include "../shared/grid.inc"

kernel void weighted_sum(in T p[], in T v[], out T o[], int heads, int kv_heads, int kv_len,
                         int dim) {
    GRID_LOOP(i, heads * dim) {
        int head = i / dim, first = head / (heads / kv_heads) * kv_len * dim + i % dim;
        float total = 0.0f;
        for (int key = 0; key < kv_len; key++)
            total += load(p, head * kv_len + key) * load(v, first + key * dim);
        store(o, i, total);
    }
}
