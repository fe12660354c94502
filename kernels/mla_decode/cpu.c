/* tlbench
op: mla_decode
dtype: [f32, f16, bf16]
args: q, kv, table, lens, o, lse, i64(seqs), i64(heads), i64(dim), i64(rope_dim), i64(page_size),
  i64(max_pages), scale, base2
let: {shortest: min_len}
*/
#include "kernels/shared/cpu/paged.h"

enum { Q, KV, TABLE, LENS, O, LSE, SEQS, HEADS, DIM, ROPE_DIM, PAGE_SIZE, MAX_PAGES, SCALE, BASE2 };

int CPU_KERNEL(const tlbench_call *call) {
    paged_job j = {
        .a = {.q = arg_tensor(call, Q),
              .k = arg_tensor(call, KV),
              .v = arg_tensor(call, KV),
              .o = arg_tensor(call, O),
              .lse = call->args[LSE].pointer,
              .heads = arg_int(call, HEADS),
              .key_dim = arg_int(call, DIM) + arg_int(call, ROPE_DIM),
              .value_dim = arg_int(call, DIM),
              .scale = (float)call->args[SCALE].real,
              .value_scale = 1,
              .lse_factor = lse_factor(arg_int(call, BASE2))},
        .table = call->args[TABLE].pointer,
        .lens = call->args[LENS].pointer,
        .tokens = arg_int(call, SEQS),
        .kv_heads = 1,
        .page_size = arg_int(call, PAGE_SIZE),
        .max_pages = arg_int(call, MAX_PAGES),
    };
    return run_paged(call, &j);
}
