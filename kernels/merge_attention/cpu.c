/* tlbench
op: merge_attention
dtype: [f32, f16, bf16]
args: a, lse_a, b, lse_b, o, lse, i64(tokens * heads), i64(dim), base2
let: {empty_part: empty_lse}
*/
#include "kernels/shared/cpu/kernel.h"

#include <float.h>

enum { A, LSE_A, B, LSE_B, O, LSE, ROWS, DIM, BASE2 };

static void merge_rows(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    const float *lse_a = call->args[LSE_A].pointer, *lse_b = call->args[LSE_B].pointer;
    float *lse = call->args[LSE].pointer, unit = arg_int(call, BASE2) ? 0.693147181F : 1;
    tensor a = arg_tensor(call, A), b = arg_tensor(call, B), o = arg_tensor(call, O);
    int64_t dim = arg_int(call, DIM);
    (void)workspace;
    for (int64_t row = first; row < end; row++) {
        float top = fmaxf(fmaxf(lse_a[row], lse_b[row]), -FLT_MAX);
        float share_a = expf((lse_a[row] - top) * unit), share_b = expf((lse_b[row] - top) * unit);
        float factor = 1 / fmaxf(share_a + share_b, 1);
        lse[row] = top + logf(share_a + share_b) / unit;
        for (int64_t i = row * dim, stop = i + dim; i < stop; i += LANES)
            vec_store(o, i, stop,
                      (share_a * vec_load(a, i, stop) + share_b * vec_load(b, i, stop)) * factor);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, ROWS),
                                   .item_cost = 3 * arg_int(call, DIM) + 32,
                                   .body = merge_rows,
                                   .context = call});
}
