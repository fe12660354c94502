/* tlbench
op: attention_scores
dtype: [f32, f16, bf16]
args: q, k, s, heads, kv_heads, kv_len, dim, lanes
groups: min(cdiv(heads * kv_len, WG / lanes), max_groups)
local: WG
define: {WG: 256}
let:
  lanes: min(pow2(cdiv(dim, 16)), 64)
align: 16
*/
/* Neighbouring threads share a key, so its vector loads are coalesced, and the heads that use
 * one key follow each other, so it comes from memory once. */
#include "../shared/vectors.inc"

/* Rows run over KV heads, then keys, then the heads of a KV head. */
#define HEAD_OF(row) (row / ratio / kv_len * ratio + row % ratio)
#define ROWS (heads * kv_len)
#define STEPS cdiv(dim, 4)
#define TERM(row, quad) \
    sum_lanes(LOAD_SOME(q, HEAD_OF(row) * dim + 4 * quad, dim - 4 * quad, 0.0f) * \
              LOAD_SOME(k, row / ratio * dim + 4 * quad, dim - 4 * quad, 0.0f))
#define EMIT(row, total) \
    store(s, HEAD_OF(row) * kv_len + row / ratio % kv_len, total * rsqrt(float(dim)))

kernel void attention_scores(in T q[], in T k[], out T s[], int heads, int kv_heads, int kv_len,
                             int dim, int lanes) {
    int ratio = heads / kv_heads;
#include "../shared/row_dots.inc"
}
