/* GGUF's q4_K, q6_K and mxfp4, and the kernels' bodies over them. A kernel
 * first defines Q4_K, Q6_K or MXFP4. */
#pragma once

#include "kernels/shared/cpu/blocks.h"

typedef uint8_t bytes16 VECTOR(16);

/* Sixteen values from their signed codes. */
ALWAYS_INLINE void widen(bytes16 codes, float scale, float minimum, float *values) {
    for (int i = 0; i < 16; i += LANES)
        *(vec *)(values + i) = vec_from_i8((const uint8_t *)&codes + i) * scale - minimum;
}

ALWAYS_INLINE bytes16 bytes_at(const uint8_t *block, int at) {
    return *(const bytes16 *)(block + at);
}

#if defined(Q4_K)
enum { VALUES = 256, BYTES = 144 };

ALWAYS_INLINE void decode(const uint8_t *block, float *values) {
    float scale_factor = load_scale(block), minimum_factor = load_scale(block + 2);
    for (int part = 0; part < 8; part++) {
        const uint8_t *six = block + 4 + part % 4;
        int scale = part < 4 ? six[0] & 63 : six[0] >> 6 << 4 | (six[8] & 15);
        int minimum = part < 4 ? six[4] & 63 : six[4] >> 6 << 4 | six[8] >> 4;
        for (int i = 0; i < 32; i += 16)
            widen(bytes_at(block, 16 + part / 2 * 32 + i) >> part % 2 * 4 & 15,
                  scale_factor * (float)scale, minimum_factor * (float)minimum,
                  values + 32 * part + i);
    }
}
#elif defined(Q6_K)
enum { VALUES = 256, BYTES = 210 };

ALWAYS_INLINE void decode(const uint8_t *block, float *values) {
    float factor = load_scale(block + 208);
    for (int i = 0; i < 256; i += 16) {
        bytes16 low = bytes_at(block, i / 128 * 64 + i % 64) >> i % 128 / 64 * 4 & 15;
        bytes16 high = bytes_at(block, 128 + i / 128 * 32 + i % 32) >> i % 128 / 32 * 2 & 3;
        widen((low | high << 4) - 32, factor * (float)(int8_t)block[192 + i / 16], 0, values + i);
    }
}
#else
enum { VALUES = 32, BYTES = 17 };

/* Twice a code's size is the code itself, and more from 5 on: 6, 8 and 12. */
ALWAYS_INLINE void decode(const uint8_t *block, float *values) {
    uint32_t bits = block[0] < 2 ? 0x200000U << block[0] : (block[0] - 1U) << 23;
    for (int side = 0; side < 2; side++) {
        bytes16 codes = bytes_at(block, 1) >> 4 * side & 15, size = codes & 7;
        bytes16 halves = size + ((bytes16)(size > 4) & (size - 4)) + ((bytes16)(size == 7) & 2);
        bytes16 negative = (bytes16)(codes > 7);
        widen((halves ^ negative) - negative, ((vec)(vec_u32){bits})[0], 0, values + 16 * side);
    }
}
#endif

static inline void decode_blocks(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    for (int64_t block = first; block < end; block++)
        decode((const uint8_t *)call->args[0].pointer + block * BYTES,
               (float *)call->args[1].pointer + block * VALUES);
}

/* For `args: x, y, n`. */
static inline int launch_dequantize(const tlbench_call *call) {
    return run_tasks(call, (tasks){.count = arg_int(call, 2) / VALUES,
                                   .item_cost = VALUES,
                                   .body = decode_blocks,
                                   .context = call});
}

static inline void multiply_decoded(const void *context, int64_t first, int64_t end,
                                    void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    int64_t blocks = arg_int(call, 4) / VALUES;
    const uint8_t *block = (const uint8_t *)call->args[0].pointer + first * blocks * BYTES;
    for (int64_t row = first; row < end; row++) {
        const vec *x = call->args[1].pointer;
        vec sums[4] = {{0}}, weights[VALUES / LANES];
        for (int64_t nth = 0; nth < blocks; nth++, block += BYTES) {
            decode(block, (float *)weights);
            for (int i = 0; i < VALUES / LANES; i += 4)
                for (int j = 0; j < 4; j++)
                    sums[j] += weights[i + j] * *x++;
        }
        ((float *)call->args[2].pointer)[row] =
            lanes_sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    }
}

/* For `args: a, x, y, m, k`. */
static inline int launch_matvec(const tlbench_call *call) {
    return run_on_rows(call, multiply_decoded);
}
