/* tlbench
op: paged_attention
dtype: [f32, f16, bf16]
scratch: {plain: "T[2, pages * page_size * kv_heads * dim]"}
args: q, k, v, table, lens, q_starts, sinks, o, lse, i64(tokens), i64(q_max), i64(heads),
  i64(kv_heads), i64(dim), i64(page_size), i64(max_pages), scale * k_scale, v_scale, i64(window),
  softcap, has_sinks, base2, plain, i64(pages), i64(k_pack), i64(dtype_size)
let: {shortest: min_len}
require: k_pack > 0
*/
/* Copies both caches into the usual order first, so its time is no measure for other kernels. */
#include "kernels/paged_attention/call.h"

#include <string.h>

enum { PLAIN = BASE2 + 1, PAGES, K_PACK, ELEMENT_BYTES };

/* Returns the end of what it wrote. */
static char *unpack(const tlbench_call *call, int cache, int64_t pack, char *to) {
    int64_t bytes = pack * arg_int(call, ELEMENT_BYTES), slots = arg_int(call, PAGE_SIZE);
    int64_t runs = arg_int(call, KV_HEADS) * arg_int(call, DIM) / pack;
    const char *from = call->args[cache].pointer;
    for (int64_t page = 0; page < arg_int(call, PAGES); page++)
        for (int64_t slot = 0; slot < slots; slot++)
            for (int64_t run = 0; run < runs; run++, to += bytes)
                memcpy(to, from + ((page * runs + run) * slots + slot) * bytes, (size_t)bytes);
    return to;
}

int CPU_KERNEL(const tlbench_call *call) {
    paged_job j = paged_job_of(call);
    j.a.k.data = call->args[PLAIN].pointer;
    j.a.v.data = unpack(call, K, arg_int(call, K_PACK), j.a.k.data);
    unpack(call, V, 1, j.a.v.data);
    return run_paged(call, &j);
}
