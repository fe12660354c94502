/* tlbench
op: mla_decode
dtype: [f32, f16, bf16]
args: q, kv, kv, table, lens, o, lse, seqs, heads, dim, rope_dim, page_size, max_pages, scale, base2
let: {shortest: min_len}
groups: min(cdiv(seqs * heads * cdiv(dim, SLICE), 32), max_groups)
local: 32
define: {SLICE: 128}
*/
/* One thread for each query. */
#include "batch.inc"

kernel void attend(in T q[], in T k[], in T v[], in int table[], in int lens[], out T o[],
                   out float lse[], int seqs, int heads, int dim, int rope_dim, int page_size,
                   int max_pages, float scale, int base2) {
#include "../shared/attend_naive.inc"
}
