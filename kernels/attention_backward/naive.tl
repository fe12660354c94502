/* tlbench
op: attention_backward
dtype: [f32, f16, bf16]
args: q, k, v, o, lse, dout, dq, dk, dv, batch * kv_heads, heads / kv_heads * q_len, q_len, kv_len,
  dim, causal, window, scale, softcap, base2
groups: min(cdiv(batch * (heads * q_len + kv_heads * kv_len) * cdiv(dim, SLICE), 32), max_groups)
local: 32
define: {SLICE: 128}
*/
/* One thread for each query or key and 128 of its channels, one pair at a time. */
#include "../shared/grid.inc"
#include "pairs.inc"

kernel void attention_backward(in T q[], in T k[], in T v[], in T o[], in float lse[], in T dout[],
                               out T dq[], out T dk[], out T dv[], int caches, int queries,
                               int q_len, int kv_len, int dim, int causal, int window, float scale,
                               float softcap, int base2) {
    int rows = caches * (queries + kv_len);
    GRID_LOOP(i, rows * cdiv(dim, SLICE)) {
        bool of_keys = i % rows >= caches * queries;
        int own = i % rows - (of_keys ? caches * queries : 0);
        int others = of_keys ? queries : kv_len, start = own / (of_keys ? kv_len : queries) * others;
        int first = i / rows * SLICE, width = min(SLICE, dim - first);
        float sums[SLICE], for_v[SLICE];
        for (int d = 0; d < width; d++)
            sums[d] = for_v[d] = 0.0f;
        for (int other = start; other < start + others; other++) {
            int query = of_keys ? other : own, key = of_keys ? own : other;
            if (!SEES(query % q_len, key % kv_len))
                continue;
            float dot_product = 0.0f, surplus = 0.0f;
            for (int d = 0; d < dim; d++) {
                dot_product += load(q, query * dim + d) * load(k, key * dim + d);
                surplus += load(dout, query * dim + d) *
                           (load(v, key * dim + d) - load(o, query * dim + d));
            }
            float total = load(lse, query) * (base2 != 0 ? 1.0f : LOG2_E);
            pair p = pair_of(true, dot_product, total, surplus, scale, softcap);
            for (int d = 0, at = other * dim + first; d < width; d++, at++) {
                sums[d] += p.slope * (of_keys ? load(q, at) : load(k, at));
                for_v[d] += of_keys ? p.weight * load(dout, at) : 0.0f;
            }
        }
        for (int d = 0, at = own * dim + first; d < width; d++, at++) {
            if (of_keys) {
                store(dk, at, sums[d]);
                store(dv, at, for_v[d]);
            } else {
                store(dq, at, sums[d]);
            }
        }
    }
}
