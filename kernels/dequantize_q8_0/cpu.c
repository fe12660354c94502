/* tlbench
op: dequantize_q8_0
dtype: f32
args: x, y, i64(n)
*/
#include "kernels/shared/cpu/blocks.h"

static void dequantize(const void *call, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    dequantize_blocks(Q8_0_BYTES, call, first, end);
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_on_blocks(call, dequantize);
}
