/* tlbench
op: quantize_q4_0
dtype: f32
args: x, y, i64(n)
*/
#include "kernels/shared/cpu/blocks.h"

/* The value farthest from 0 gets code 0, that is -8 steps. */
static float find_scale(const float *x) {
    float size = block_max_abs(x);
    int positive = 0;
    for (int i = 0; i < BLOCK_VALUES; i++)
        positive |= x[i] == size;
    return (positive ? size : -size) / -8;
}

static int code_of(float steps) {
    int code = (int)(steps + 8.5F);
    return code < 15 ? code : 15;
}

static void quantize(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    for (int64_t index = first; index < end; index++) {
        const float *restrict x = (const float *)call->args[0].pointer + index * BLOCK_VALUES;
        uint8_t *restrict block = (uint8_t *)call->args[1].pointer + index * Q4_0_BYTES;
        float scale = find_scale(x), inverse = scale != 0 ? 1 / scale : 0;
        store_scale(block, scale);
        for (int i = 0; i < BLOCK_VALUES / 2; i++)
            block[2 + i] = (uint8_t)(code_of(x[i] * inverse) | code_of(x[i + 16] * inverse) << 4);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    return run_on_blocks(call, quantize);
}
