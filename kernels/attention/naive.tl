/* tlbench
op: attention
dtype: [f32, f16, bf16]
args: q, k, v, o, batch, heads, kv_heads, q_len, kv_len, kv_cap, dim, causal
groups: min(cdiv(batch * heads * q_len * cdiv(dim, SLICE), 32), max_groups)
local: 32
define: {SLICE: 128}
*/
/* One thread for each query and 128 channels of its output, one key at a time. */
#include "../shared/grid.inc"
#include "rows.inc"

kernel void attention(in T q[], in T k[], in T v[], out T o[], int batch, int heads, int kv_heads,
                      int q_len, int kv_len, int kv_cap, int dim, int causal) {
    int rows = batch * heads * q_len;
    GRID_LOOP(i, rows * cdiv(dim, SLICE)) {
        int row = i % rows, first = i / rows * SLICE, width = min(SLICE, dim - first);
        int cache = row / (heads / kv_heads * q_len) * kv_cap * dim;
        float top = -FLT_MAX, total = 0.0f, sums[SLICE];
        for (int d = 0; d < width; d++)
            sums[d] = 0.0f;
        for (int key = 0; key < visible_keys(row, q_len, kv_len, causal); key++) {
            float score = 0.0f;
            for (int d = 0; d < dim; d++)
                score += load(q, row * dim + d) * load(k, cache + key * dim + d);
            score *= rsqrt(float(dim));
            float kept = score > top ? exp(top - score) : 1.0f;
            top = max(top, score);
            float weight = exp(score - top);
            total = total * kept + weight;
            for (int d = 0; d < width; d++)
                sums[d] = sums[d] * kept + weight * load(v, cache + key * dim + first + d);
        }
        for (int d = 0; d < width; d++)
            store(o, row * dim + first + d, sums[d] / total);
    }
}
