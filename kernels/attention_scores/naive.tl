/* tlbench
op: attention_scores
dtype: [f32, f16, bf16]
args: q, k, s, heads, kv_heads, kv_len, dim
groups: min(cdiv(heads * kv_len, 256), max_groups)
local: 256
*/
/* One thread for each score. */
#include "../shared/grid.inc"

kernel void attention_scores(in T q[], in T k[], out T s[], int heads, int kv_heads, int kv_len,
                             int dim) {
    GRID_LOOP(i, heads * kv_len) {
        int head = i / kv_len, key = head / (heads / kv_heads) * kv_len + i % kv_len;
        float total = 0.0f;
        for (int d = 0; d < dim; d++)
            total += load(q, head * dim + d) * load(k, key * dim + d);
        store(s, i, total * rsqrt(float(dim)));
    }
}
