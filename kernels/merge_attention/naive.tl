/* tlbench
op: merge_attention
dtype: [f32, f16, bf16]
args: a, lse_a, b, lse_b, o, lse, tokens * heads * dim, dim, base2
groups: min(cdiv(tokens * heads * dim, 256), max_groups)
local: 256
*/
/* One thread for each element. */
#include "shares.inc"

kernel void merge(in T a[], in float lse_a[], in T b[], in float lse_b[], out T o[],
                  out float lse[], int count, int dim, int base2) {
    GRID_LOOP(i, count) {
        float4 shares = weigh_parts(load(lse_a, i / dim), load(lse_b, i / dim), base2);
        store(o, i, shares.x * load(a, i) + shares.y * load(b, i));
        if (i % dim == 0)
            store(lse, i / dim, shares.z);
    }
}
