/* tlbench
op: rmsnorm
dtype: [f32, f16, bf16]
args: x, w, y, i64(rows), i64(cols), eps
*/
#include "kernels/shared/cpu/rows.h"

enum { X, W, Y, ROWS, COLS, EPS };

static void normalise_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    int64_t cols = arg_int(call, COLS);
    tensor w = arg_tensor(call, W);
    for (int64_t row = first; row < end; row++) {
        tensor x = tensor_from(arg_tensor(call, X), row * cols);
        tensor y = tensor_from(arg_tensor(call, Y), row * cols);
        float factor = 1 / sqrtf(dot(x, x, cols) / (float)cols + (float)call->args[EPS].real);
        for (int64_t i = 0; i < cols; i += LANES)
            vec_store(y, i, cols, vec_load(x, i, cols) * factor * vec_load(w, i, cols));
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 2 * arg_int(call, COLS),
                                   .body = normalise_rows,
                                   .context = call});
}
