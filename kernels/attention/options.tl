/* tlbench
op: attention
dtype: [f32, f16, bf16]
args: q, k, v, sinks, o, lse, batch, heads, kv_heads, q_len, kv_len, kv_cap, dim, causal, scale,
  window, softcap, has_sinks, base2
require: window > 0 || softcap > 0 || has_sinks || base2 || scale != 1 / sqrt(dim)
groups: min(batch * heads * q_len * cdiv(dim, WG * EACH), max_groups)
local: WG
define: {WG: 64, EACH: 4}
*/
/* A group for each query, for the options that the other kernels lack. */
#include "options.inc"

kernel void attend(in T q[], in T k[], in T v[], in float sinks[], out T o[], out float lse[],
                   int batch, int heads, int kv_heads, int q_len, int kv_len, int kv_cap, int dim,
                   int causal, float scale, int window, float softcap, int has_sinks, int base2) {
    shared float weights[WG];
    shared int lines[WG];
#include "../shared/attend_parallel.inc"
}
