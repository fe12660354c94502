/* tlbench
op: merge_attention
dtype: [f32, f16, bf16]
args: a, lse_a, b, lse_b, o, lse, tokens * heads * dim, dim, base2
groups: min(cdiv(tokens * heads * dim / 4, 256), max_groups)
local: 256
require: dim % 4 == 0
align: 16
*/
/* One thread for each four elements. */
#include "shares.inc"

kernel void merge(in T a[], in float lse_a[], in T b[], in float lse_b[], out T o[],
                  out float lse[], int count, int dim, int base2) {
    GRID_LOOP(i, count / 4) {
        int row = 4 * i / dim;
        float4 shares = weigh_parts(load(lse_a, row), load(lse_b, row), base2);
        store4(o, 4 * i, load4(a, 4 * i) * shares.x + load4(b, 4 * i) * shares.y);
        if (4 * i % dim == 0)
            store(lse, row, shares.z);
    }
}
