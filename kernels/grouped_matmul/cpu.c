/* tlbench
op: grouped_matmul
dtype: [f32, f16, bf16]
args: x, w, offsets, y, i64(m), i64(n), i64(k), i64(experts)
*/
#include "kernels/shared/cpu/gemm.h"

enum { X, W, OFFSETS, Y, M, N, K, EXPERTS };

/* Expert e's blocks of rows take the slots from offsets[e] / BLOCK_ROWS + e on, so one list of
 * tasks covers all experts, however uneven. Some slots stay empty. */
static void multiply_slots(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    const int32_t *offsets = call->args[OFFSETS].pointer;
    int64_t n = arg_int(call, N), k = arg_int(call, K), across = ceil_div(n, BLOCK_COLS);
    tensor sums = tensor_of_floats(workspace);
    for (int64_t task = first, e = 0; task < end; task++) {
        int64_t slot = task / across, col = task % across * BLOCK_COLS;
        while (e + 1 < arg_int(call, EXPERTS) && offsets[e + 1] / BLOCK_ROWS + e + 1 <= slot)
            e++;
        int64_t row = offsets[e] + (slot - offsets[e] / BLOCK_ROWS - e) * BLOCK_ROWS;
        int64_t rows = min_i64(BLOCK_ROWS, offsets[e + 1] - row),
                cols = min_i64(BLOCK_COLS, n - col);
        gemm job = {.a = {arg_tensor(call, X), .line_stride = k},
                    .b = {tensor_from(arg_tensor(call, W), e * n * k), .line_stride = k,
                          .transposed = true},
                    .k = k};
        if (rows > 0)
            multiply_block(&job, row, rows, col, cols, sums);
        for (int64_t i = 0; i < rows; i++)
            tensor_copy(tensor_from(arg_tensor(call, Y), (row + i) * n + col),
                        tensor_from(sums, i * BLOCK_STRIDE), cols);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t m = arg_int(call, M), n = arg_int(call, N);
    int64_t slots = m / BLOCK_ROWS + arg_int(call, EXPERTS);
    size_t elements = (2 * BLOCK_ROWS + BLOCK_DEPTH) * BLOCK_STRIDE;
    return run_tasks(call, (tasks){.count = slots * ceil_div(n, BLOCK_COLS),
                                   .item_cost = ceil_div(m, slots) * min_i64(n, BLOCK_COLS) *
                                                    arg_int(call, K) / LANES +
                                                1,
                                   .workspace_bytes = elements * sizeof(float),
                                   .body = multiply_slots,
                                   .context = call});
}
