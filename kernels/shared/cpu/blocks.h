/* GGUF's blocks of 32 values, an f16 scale and then codes, and the kernels' bodies over them. */
#pragma once

#include "kernels/shared/cpu/rows.h"

enum { BLOCK_VALUES = 32, BLOCK_VECTORS = BLOCK_VALUES / LANES, Q8_0_BYTES = 34, Q4_0_BYTES = 18 };

ALWAYS_INLINE float load_scale(const uint8_t *block) {
    return vec_from_f16((vec_u16){(uint16_t)(block[0] | block[1] << 8)})[0];
}

ALWAYS_INLINE void store_scale(uint8_t *block, float scale) {
    uint16_t half = vec_to_f16(vec_of(scale))[0];
    block[0] = (uint8_t)half;
    block[1] = (uint8_t)(half >> 8);
}

ALWAYS_INLINE vec vec_from_i8(const uint8_t *bytes) {
    typedef int8_t vec_i8 VECTOR(LANES);
    vec_i32 wide;
#if defined(__F16C__) && defined(__AVX2__) /* GCC would widen lane by lane */
    __asm__("vpmovsxbd %1, %0" : "=x"(wide) : "m"(*(const vec_i8 *)bytes));
#else
    wide = __builtin_convertvector(*(const vec_i8 *)bytes, vec_i32);
#endif
    return __builtin_convertvector(wide, vec);
}

/* The multiples of the scale that a block's values are. */
ALWAYS_INLINE void load_codes(int block_bytes, const uint8_t *block, vec *codes) {
    typedef uint8_t packed VECTOR(16);
    const uint8_t *bytes = block + 2;
    packed halves[2];
    if (block_bytes == Q4_0_BYTES) {
        halves[0] = (*(const packed *)bytes & 15) - 8;
        halves[1] = (*(const packed *)bytes >> 4) - 8;
        bytes = (const uint8_t *)halves;
    }
    for (int i = 0; i < BLOCK_VECTORS; i++)
        codes[i] = vec_from_i8(bytes + i * LANES);
}

/* For `args: x, y, n`: an item is a block. */
static inline int run_on_blocks(const tlbench_call *call, task_body *body) {
    return run_tasks(call, (tasks){.count = arg_int(call, 2) / BLOCK_VALUES,
                                   .item_cost = BLOCK_VALUES,
                                   .body = body,
                                   .context = call});
}

ALWAYS_INLINE void dequantize_blocks(int block_bytes, const tlbench_call *call, int64_t first,
                                     int64_t end) {
    const uint8_t *block = (const uint8_t *)call->args[0].pointer + first * block_bytes;
    vec *y = (vec *)call->args[1].pointer + first * BLOCK_VECTORS;
    for (int64_t index = first; index < end; index++, block += block_bytes) {
        vec codes[BLOCK_VECTORS];
        float scale = load_scale(block);
        load_codes(block_bytes, block, codes);
        for (int i = 0; i < BLOCK_VECTORS; i++)
            *y++ = codes[i] * scale;
    }
}

/* For `args: a, x, y, m, k`: an item is a row. */
static inline int run_on_rows(const tlbench_call *call, task_body *body) {
    return run_tasks(call, (tasks){.count = arg_int(call, 3),
                                   .item_cost = arg_int(call, 4),
                                   .body = body,
                                   .context = call});
}

ALWAYS_INLINE void multiply_rows(int block_bytes, const tlbench_call *call, int64_t first,
                                 int64_t end) {
    int64_t blocks = arg_int(call, 4) / BLOCK_VALUES;
    const uint8_t *block = (const uint8_t *)call->args[0].pointer + first * blocks * block_bytes;
    for (int64_t row = first; row < end; row++) {
        const vec *x = call->args[1].pointer;
        vec total = {0};
        for (int64_t index = 0; index < blocks; index++, block += block_bytes) {
            vec codes[BLOCK_VECTORS], sum = {0};
            load_codes(block_bytes, block, codes);
            for (int i = 0; i < BLOCK_VECTORS; i++)
                sum += codes[i] * *x++;
            total += sum * load_scale(block);
        }
        ((float *)call->args[2].pointer)[row] = lanes_sum(total);
    }
}

ALWAYS_INLINE float block_max_abs(const float *x) {
    vec top = {0};
    for (int i = 0; i < BLOCK_VECTORS; i++)
        top = vec_max(top, vec_abs(((const vec *)x)[i]));
    return lanes_max(top);
}
