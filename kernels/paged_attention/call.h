/* The arguments of this op's cpu kernels, whatever the type of their cache. */
#pragma once

#include "kernels/shared/cpu/paged.h"

enum { Q, K, V, TABLE, LENS, Q_STARTS, SINKS, O, LSE, TOKENS, Q_MAX, HEADS, KV_HEADS, DIM };
enum { PAGE_SIZE = DIM + 1, MAX_PAGES, SCALE, V_SCALE, WINDOW, SOFTCAP, HAS_SINKS, BASE2 };

static inline paged_job paged_job_of(const tlbench_call *call) {
    return (paged_job){
        .a = {.q = arg_tensor(call, Q),
              .k = typed_tensor(call, K),
              .v = typed_tensor(call, V),
              .o = arg_tensor(call, O),
              .lse = call->args[LSE].pointer,
              .sinks = arg_int(call, HAS_SINKS) ? call->args[SINKS].pointer : NULL,
              .heads = arg_int(call, HEADS),
              .key_dim = arg_int(call, DIM),
              .value_dim = arg_int(call, DIM),
              .window = arg_int(call, WINDOW),
              .scale = (float)call->args[SCALE].real,
              .softcap = (float)call->args[SOFTCAP].real,
              .value_scale = (float)call->args[V_SCALE].real,
              .lse_factor = lse_factor(arg_int(call, BASE2))},
        .table = call->args[TABLE].pointer,
        .lens = call->args[LENS].pointer,
        .q_starts = arg_int(call, Q_MAX) > 1 ? call->args[Q_STARTS].pointer : NULL,
        .tokens = arg_int(call, TOKENS),
        .kv_heads = arg_int(call, KV_HEADS),
        .page_size = arg_int(call, PAGE_SIZE),
        .max_pages = arg_int(call, MAX_PAGES),
    };
}

static inline int run_paged_attention(const tlbench_call *call) {
    paged_job j = paged_job_of(call);
    return run_paged(call, &j);
}
