/* tlbench
op: topk
dtype: [f32, f16, bf16]
args: x, values, indices, i64(rows), i64(cols), i64(k)
*/
#include "kernels/shared/cpu/ranking.h"

enum { X, VALUES, INDICES, ROWS, COLS, K };

static void select_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    int64_t cols = arg_int(call, COLS), k = arg_int(call, K);
    uint64_t *keys = workspace;
    float *x = (float *)(keys + cols), *best = x + cols;
    for (int64_t row = first; row < end; row++) {
        int32_t *indices = (int32_t *)call->args[INDICES].pointer + row * k;
        tensor_copy(tensor_of_floats(x), tensor_from(arg_tensor(call, X), row * cols), cols);
        ranking heap = ranking_of(x, cols, keys);
        for (int64_t i = 0; i < k; i++) {
            indices[i] = ranking_take(&heap);
            best[i] = x[indices[i]];
        }
        tensor_copy(tensor_from(arg_tensor(call, VALUES), row * k), tensor_of_floats(best), k);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    size_t cols = (size_t)arg_int(call, COLS);
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 8 * arg_int(call, COLS),
                                   .workspace_bytes = cols * (sizeof(uint64_t) + 2 * sizeof(float)),
                                   .body = select_rows,
                                   .context = call});
}
