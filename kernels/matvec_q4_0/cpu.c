/* tlbench
op: matvec_q4_0
dtype: f32
args: a, x, y, i64(m), i64(k)
*/
#include "kernels/shared/cpu/blocks.h"

static void multiply(const void *call, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    multiply_rows(Q4_0_BYTES, call, first, end);
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_on_rows(call, multiply);
}
