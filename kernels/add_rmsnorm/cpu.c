/* tlbench
op: add_rmsnorm
dtype: [f32, f16, bf16]
args: x, w, residual, y, total, i64(rows), i64(cols), eps, weight_offset
*/
#include "kernels/shared/cpu/rows.h"

enum { X, W, RESIDUAL, Y, TOTAL, ROWS, COLS, EPS, WEIGHT_OFFSET };

static void normalise_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    int64_t cols = arg_int(call, COLS);
    float offset = (float)call->args[WEIGHT_OFFSET].real;
    tensor w = arg_tensor(call, W), sums = tensor_of_floats(workspace);
    for (int64_t row = first; row < end; row++) {
        tensor x = tensor_from(arg_tensor(call, X), row * cols);
        tensor residual = tensor_from(arg_tensor(call, RESIDUAL), row * cols);
        tensor y = tensor_from(arg_tensor(call, Y), row * cols);
        for (int64_t i = 0; i < cols; i += LANES)
            store_whole(sums, i, vec_load(x, i, cols) + vec_load(residual, i, cols));
        tensor_copy(tensor_from(arg_tensor(call, TOTAL), row * cols), sums, cols);
        float factor = 1 / sqrtf(dot(sums, sums, cols) / (float)cols + (float)call->args[EPS].real);
        for (int64_t i = 0; i < cols; i += LANES)
            vec_store(y, i, cols, load_whole(sums, i) * factor * (vec_load(w, i, cols) + offset));
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 4 * arg_int(call, COLS),
                                   .workspace_bytes = padded_bytes(arg_int(call, COLS)),
                                   .body = normalise_rows,
                                   .context = call});
}
