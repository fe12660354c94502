/* tlbench
op: paged_attention
dtype: [f32, f16, bf16]
args: q, k, v, table, lens, q_starts, sinks, o, lse, seqs, pow2(seqs) / 2, tokens, q_max, heads,
  kv_heads, dim, page_size, max_pages, scale * k_scale, v_scale, window, softcap, has_sinks, base2
let: {shortest: min_len}
groups: min(cdiv(tokens * heads * cdiv(dim, SLICE), 32), max_groups)
local: 32
define: {SLICE: 128}
*/
/* One thread for each query. */
#include "batch.inc"

kernel void attend(in T q[], in T k[], in T v[], in int table[], in int lens[],
                   in int q_starts[], in float sinks[], out T o[], out float lse[], int seqs,
                   int search_step, int tokens, int q_max, int heads, int kv_heads, int dim,
                   int page_size, int max_pages, float scale, float v_scale, int window,
                   float softcap, int has_sinks, int base2) {
#include "../shared/attend_naive.inc"
}
