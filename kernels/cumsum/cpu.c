/* tlbench
op: cumsum
dtype: [f32, f16, bf16]
args: x, y, i64(rows), i64(cols), exclusive
*/
#include "kernels/shared/cpu/kernel.h"

enum { X, Y, ROWS, COLS, EXCLUSIVE };

/* Only one addition for each vector waits for the one before. */
static void scan_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    int64_t cols = arg_int(call, COLS);
    bool exclusive = arg_int(call, EXCLUSIVE);
    for (int64_t row = first; row < end; row++) {
        tensor x = tensor_from(arg_tensor(call, X), row * cols);
        tensor y = tensor_from(arg_tensor(call, Y), row * cols);
        double carried = 0;
        for (int64_t i = 0; i < cols; i += LANES) {
            vec terms = vec_load(x, i, cols), sums = {0};
            float total = 0;
            for (int lane = 0; lane < LANES; lane++) {
                sums[lane] = exclusive ? total : total + terms[lane];
                total += terms[lane];
            }
            vec_store(y, i, cols, sums + (float)carried);
            carried += total;
        }
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 2 * arg_int(call, COLS),
                                   .body = scan_rows,
                                   .context = call});
}
