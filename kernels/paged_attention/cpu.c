/* tlbench
op: paged_attention
dtype: [f32, f16, bf16]
args: q, k, v, table, lens, q_starts, sinks, o, lse, i64(tokens), i64(q_max), i64(heads),
  i64(kv_heads), i64(dim), i64(page_size), i64(max_pages), scale * k_scale, v_scale, i64(window),
  softcap, has_sinks, base2
let: {shortest: min_len}
*/
#include "kernels/paged_attention/call.h"

int CPU_KERNEL(const tlbench_call *call) {
    return run_paged_attention(call);
}
