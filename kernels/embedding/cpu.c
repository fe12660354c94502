/* tlbench
op: embedding
dtype: [f32, f16, bf16]
args: table, ids, y, i64(tokens), i64(dim)
*/
#include "kernels/shared/cpu/kernel.h"

enum { TABLE, IDS, Y, TOKENS, DIM };

static void copy_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    const int32_t *ids = call->args[IDS].pointer;
    int64_t dim = arg_int(call, DIM);
    for (int64_t token = first; token < end; token++)
        tensor_copy(tensor_from(arg_tensor(call, Y), token * dim),
                    tensor_from(arg_tensor(call, TABLE), ids[token] * dim), dim);
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, TOKENS),
                                   .item_cost = arg_int(call, DIM),
                                   .body = copy_rows,
                                   .context = call});
}
