/* tlbench
op: attention_scores
dtype: [f32, f16, bf16]
args: q, k, s, i64(heads), i64(kv_heads), i64(kv_len), i64(dim)
*/
#include "kernels/shared/cpu/rows.h"

enum { Q, K, S, HEADS, KV_HEADS, KV_LEN, DIM };
enum { RUN = 128 }; /* keys that stay in the cache while the heads that share them take turns */

static void score_runs(const void *call, int64_t first, int64_t end, void *query) {
    int64_t kv_len = arg_int(call, KV_LEN), dim = arg_int(call, DIM), runs = ceil_div(kv_len, RUN);
    int64_t group = arg_int(call, HEADS) / arg_int(call, KV_HEADS);
    for (int64_t item = first; item < end; item++) {
        int64_t kv_head = item / runs, key = item % runs * RUN;
        tensor keys = tensor_from(arg_tensor(call, K), (kv_head * kv_len + key) * dim);
        for (int64_t head = kv_head * group; head < (kv_head + 1) * group; head++) {
            tensor_copy(tensor_of_floats(query), tensor_from(arg_tensor(call, Q), head * dim), dim);
            store_dots(tensor_from(arg_tensor(call, S), head * kv_len + key), keys, query,
                       min_i64(RUN, kv_len - key), dim, 1 / sqrtf((float)dim));
        }
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t kv_len = arg_int(call, KV_LEN), dim = arg_int(call, DIM);
    return run_tasks(call, (tasks){.count = arg_int(call, KV_HEADS) * ceil_div(kv_len, RUN),
                                   .item_cost = min_i64(kv_len, RUN) * dim,
                                   .workspace_bytes = padded_bytes(dim),
                                   .body = score_runs,
                                   .context = call});
}
