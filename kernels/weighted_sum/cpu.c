/* tlbench
op: weighted_sum
dtype: [f32, f16, bf16]
args: p, v, o, i64(heads), i64(kv_heads), i64(kv_len), i64(dim)
*/
#include "kernels/shared/cpu/rows.h"

enum { P, V, O, HEADS, KV_HEADS, KV_LEN, DIM };
enum { RUN = 256 };

static void sum_heads(const void *call, int64_t first, int64_t end, void *sums) {
    int64_t kv_len = arg_int(call, KV_LEN), dim = arg_int(call, DIM);
    int64_t group = arg_int(call, HEADS) / arg_int(call, KV_HEADS);
    for (int64_t head = first; head < end; head++) {
        tensor p = tensor_from(arg_tensor(call, P), head * kv_len);
        tensor v = tensor_from(arg_tensor(call, V), head / group * kv_len * dim);
        memset(sums, 0, padded_bytes(dim));
        for (int64_t key = 0; key < kv_len; key += RUN) {
            float weights[RUN];
            int64_t count = min_i64(RUN, kv_len - key);
            tensor_copy(tensor_of_floats(weights), tensor_from(p, key), count);
            add_weighted_rows(sums, weights, tensor_from(v, key * dim), count, dim);
        }
        store_scaled(tensor_from(arg_tensor(call, O), head * dim), sums, dim, 1);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, HEADS),
                                   .item_cost = arg_int(call, KV_LEN) * arg_int(call, DIM),
                                   .workspace_bytes = padded_bytes(arg_int(call, DIM)),
                                   .body = sum_heads,
                                   .context = call});
}
