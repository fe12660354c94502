/* tlbench
op: layernorm
dtype: [f32, f16, bf16]
args: x, w, bias, y, i64(rows), i64(cols), eps
*/
#include "kernels/shared/cpu/rows.h"

enum { X, W, BIAS, Y, ROWS, COLS, EPS };

/* Writes x - mean(x) to the padded `centred`, and returns the variance. */
static float centre(vec *centred, tensor x, int64_t cols) {
    vec total = {0}, squares = {0};
    for (int64_t i = 0; i < cols; i += LANES)
        total += vec_load(x, i, cols);
    float mean = lanes_sum(total) / (float)cols;
    for (int64_t i = 0; i < cols; i += LANES, centred++) {
        *centred = vec_first(vec_load(x, i, cols) - mean, cols - i, 0);
        squares += *centred * *centred;
    }
    return lanes_sum(squares) / (float)cols;
}

static void normalise_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    int64_t cols = arg_int(call, COLS);
    tensor w = arg_tensor(call, W), bias = arg_tensor(call, BIAS);
    for (int64_t row = first; row < end; row++) {
        vec *centred = workspace;
        tensor y = tensor_from(arg_tensor(call, Y), row * cols);
        float variance = centre(centred, tensor_from(arg_tensor(call, X), row * cols), cols);
        float factor = 1 / sqrtf(variance + (float)call->args[EPS].real);
        for (int64_t i = 0; i < cols; i += LANES)
            vec_store(y, i, cols,
                      *centred++ * factor * vec_load(w, i, cols) + vec_load(bias, i, cols));
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 3 * arg_int(call, COLS),
                                   .workspace_bytes = padded_bytes(arg_int(call, COLS)),
                                   .body = normalise_rows,
                                   .context = call});
}
