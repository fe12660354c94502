/* tlbench
op: attention
dtype: [f32, f16, bf16]
args: q, k, v, sinks, o, lse, i64(batch), i64(heads), i64(kv_heads), i64(q_len), i64(kv_len),
  i64(kv_cap), i64(dim), causal, scale, i64(window), softcap, has_sinks, base2
require: window > 0 || softcap > 0 || has_sinks || base2 || scale != 1 / sqrt(dim)
*/
/* One query at a time, for the options that the other kernel lacks. */
#include "kernels/shared/cpu/online.h"

enum { Q, K, V, SINKS, O, LSE, BATCH, HEADS, KV_HEADS, Q_LEN, KV_LEN, KV_CAP, DIM, CAUSAL };
enum { SCALE = CAUSAL + 1, WINDOW, SOFTCAP, HAS_SINKS, BASE2 };

static attention attention_of(const tlbench_call *call) {
    return (attention){.q = arg_tensor(call, Q),
                       .k = arg_tensor(call, K),
                       .v = arg_tensor(call, V),
                       .o = arg_tensor(call, O),
                       .lse = call->args[LSE].pointer,
                       .sinks = arg_int(call, HAS_SINKS) ? call->args[SINKS].pointer : NULL,
                       .heads = arg_int(call, HEADS),
                       .key_dim = arg_int(call, DIM),
                       .value_dim = arg_int(call, DIM),
                       .window = arg_int(call, WINDOW),
                       .scale = (float)call->args[SCALE].real,
                       .softcap = (float)call->args[SOFTCAP].real,
                       .value_scale = 1,
                       .lse_factor = lse_factor(arg_int(call, BASE2))};
}

static void attend_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    attention a = attention_of(call);
    int64_t q_len = arg_int(call, Q_LEN), kv_len = arg_int(call, KV_LEN), starts[RUN_KEYS];
    for (int64_t row = first; row < end; row++) {
        int64_t cache = row / (a.heads / arg_int(call, KV_HEADS) * q_len) * arg_int(call, KV_CAP);
        int64_t past_own = row % q_len + kv_len - q_len + 1;
        int64_t seen = arg_int(call, CAUSAL) ? past_own : kv_len;
        query s = query_open(&a, row, row / q_len % a.heads, workspace);
        for (int64_t key = query_first_key(&a, past_own); key < seen; key += RUN_KEYS) {
            for (int64_t i = 0; i < RUN_KEYS; i++)
                starts[i] = (cache + key + i) * a.key_dim;
            query_add_run(&s, starts, min_i64(RUN_KEYS, seen - key));
        }
        query_close(&s);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    attention a = attention_of(call);
    return run_tasks(call, (tasks){.count = arg_int(call, BATCH) * a.heads * arg_int(call, Q_LEN),
                                   .item_cost = 2 * arg_int(call, KV_LEN) * a.key_dim,
                                   .workspace_bytes = query_workspace_bytes(&a),
                                   .body = attend_rows,
                                   .context = call});
}
