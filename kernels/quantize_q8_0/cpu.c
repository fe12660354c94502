/* tlbench
op: quantize_q8_0
dtype: f32
args: x, y, i64(n)
*/
#include "kernels/shared/cpu/blocks.h"

static void quantize_block(const float *restrict x, uint8_t *restrict block) {
    float scale = block_max_abs(x) / 127, inverse = scale != 0 ? 1 / scale : 0;
    store_scale(block, scale);
    for (int i = 0; i < BLOCK_VALUES; i++)
        block[2 + i] = (uint8_t)(int)(x[i] * inverse + copysignf(0.5F, x[i]));
}

static void quantize(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    const float *x = call->args[0].pointer;
    uint8_t *y = call->args[1].pointer;
    for (int64_t block = first; block < end; block++)
        quantize_block(x + block * BLOCK_VALUES, y + block * Q8_0_BYTES);
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_on_blocks(call, quantize);
}
