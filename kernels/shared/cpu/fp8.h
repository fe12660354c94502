/* Vectors to and from f8e4m3. */
#pragma once

#include "kernels/shared/cpu/vector.h"

typedef uint8_t vec_u8 VECTOR(LANES);

/* The code's bits make an f16 that is 256 times too small, subnormals included. */
ALWAYS_INLINE vec vec_from_e4m3(vec_u8 codes) {
    vec_u16 wide = __builtin_convertvector(codes, vec_u16), size = wide & 0x7F;
    return vec_from_f16((wide & 0x80) << 8 | size << 7 | ((vec_u16)(size == 0x7F) & 0x7E00)) * 256;
}

/* Rounds to nearest even. `x` is NaN, or at most 448 in size. */
ALWAYS_INLINE vec_u8 vec_to_e4m3(vec x) {
    vec size = vec_abs(x);
    vec_u32 bits = (vec_u32)size;
    vec normal = (vec)((bits - (120U << 23) + 0x7FFFF + (bits >> 20 & 1)) >> 20);
    vec subnormal = (vec)((vec_u32)(size + 0x1p14F) & 15); /* an ulp of 2^14 is 2^-9 */
    vec_u32 code = (vec_u32)vec_select(size < 0x1p-6F, subnormal, normal);
    code = (code | (vec_u32)((vec_i32)bits > 0x7F800000)) & 0x7F;
    return __builtin_convertvector(code | ((vec_u32)x >> 24 & 0x80), vec_u8);
}

/* These touch no element from `end` on. */
ALWAYS_INLINE vec load_e4m3(const uint8_t *codes, int64_t index, int64_t end) {
    vec_u8 some = {0};
    if (index + LANES <= end)
        some = *(const vec_u8 *)(codes + index);
    else
        memcpy(&some, codes + index, (size_t)(end - index));
    return vec_from_e4m3(some);
}

ALWAYS_INLINE void store_e4m3(uint8_t *codes, int64_t index, int64_t end, vec x) {
    vec_u8 some = vec_to_e4m3(x);
    if (index + LANES <= end)
        *(vec_u8 *)(codes + index) = some;
    else
        memcpy(codes + index, &some, (size_t)(end - index));
}
