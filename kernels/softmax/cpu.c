/* tlbench
op: softmax
dtype: [f32, f16, bf16]
args: x, y, i64(rows), i64(cols)
*/
#include "kernels/shared/cpu/rows.h"

enum { X, Y, ROWS, COLS };

static void softmax_rows(const void *call, int64_t first, int64_t end, void *weights) {
    int64_t cols = arg_int(call, COLS);
    for (int64_t row = first; row < end; row++) {
        tensor x = tensor_from(arg_tensor(call, X), row * cols);
        float total = row_exp(weights, x, cols, row_max(x, cols));
        store_scaled(tensor_from(arg_tensor(call, Y), row * cols), weights, cols, 1 / total);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 4 * arg_int(call, COLS),
                                   .workspace_bytes = padded_bytes(arg_int(call, COLS)),
                                   .body = softmax_rows,
                                   .context = call});
}
