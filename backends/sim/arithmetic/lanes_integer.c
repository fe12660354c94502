/* Arithmetic and comparisons of integers. */
#include "backends/sim/arithmetic/lanes.h"

#include "base/memory.h"

__extension__ typedef __int128 s128;
__extension__ typedef unsigned __int128 u128;

static inline int64_t clamped(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

static inline int32_t element(uint32_t word, int bits, int position, bool is_signed) {
    uint32_t top = word << (32 - bits * (position + 1));
    return is_signed ? (int32_t)top >> (32 - bits) : (int32_t)(top >> (32 - bits));
}

/* Of the elements of `a`, which have so many bits, and as many bytes of `b`. */
static inline uint32_t dot(uint32_t a, int bits, uint32_t b, bool a_is_signed, bool b_is_signed) {
    uint32_t sum = 0;
    for (int k = 0; k < 32 / bits; k++)
        sum += (uint32_t)(element(a, bits, k, a_is_signed) * element(b, 8, k, b_is_signed));
    return sum;
}

static int32_t combine(small_operation operation, int32_t a, int32_t b) {
    switch (operation) {
    case DO_ADD: return a + b;
    case DO_SUB: return a - b;
    case DO_MIN: return MIN(a, b);
    case DO_MAX: return MAX(a, b);
    case DO_AVERAGE: return (a + b + (a + b >= 0)) >> 1;
    case DO_DISTANCE: return a < b ? b - a : a - b;
    case DO_EQUAL: return a == b;
    case DO_UNEQUAL: return a != b;
    case DO_LESS: return a < b;
    case DO_AT_MOST: return a <= b;
    case DO_GREATER: return a > b;
    default: return a >= b;
    }
}

/* On the elements of two words. The three types are those of the result's and of theirs. */
static uint32_t elementwise(const instruction *in, uint32_t a, uint32_t b, uint32_t addend) {
    int bits = TYPES[in->type].bits;
    int64_t mask = (1 << bits) - 1, least = type_is_signed(in->type) ? -(mask + 1) / 2 : 0;
    uint32_t result = in->flags & FLAG_ADDS_UP ? addend : 0;
    for (int k = 0; k < 32 / bits; k++) {
        int64_t value = combine(in->operation, element(a, bits, k, type_is_signed(in->source_type)),
                                element(b, bits, k, type_is_signed(in->other_type)));
        if (in->flags & FLAG_SATURATES)
            value = clamped(value, least, least + mask);
        if (in->flags & FLAG_RECTIFIES)
            value = MAX(value, 0);
        result += in->flags & FLAG_ADDS_UP ? (uint32_t)value : (uint32_t)(value & mask) << bits * k;
    }
    return result;
}

/* clang-format off */
#define WRAPPING(X, N, U) \
    X(add_##N, WHOLE, 0, U, U, U, no, no, a + b) \
    X(sub_##N, WHOLE, 0, U, U, U, no, no, a - b) \
    X(mul_##N, WHOLE, 0, U, U, U, no, no, a * b) \
    X(mad_##N, WHOLE, 0, U, U, U, U, no, a * b + c) \
    X(neg_##N, WHOLE, 0, U, U, no, no, no, -a)

/* WIDE holds a whole product, and U is the unsigned type of the same width. Dividing by 0 gives
 * all ones, as the hardware does. */
#define TYPED(X, T, N, U, WIDE, IS_SIGNED) \
    X(mul_hi_##T, WHOLE, 0, T, T, T, no, no, (WIDE)a * b >> (N)) \
    X(div_##T, WHOLE, 0, T, T, T, no, no, \
      !b ? (T##_value)-1 : (IS_SIGNED) && b == (T##_value)-1 ? (T##_value)-(U##_value)a : a / b) \
    X(rem_##T, WHOLE, 0, T, T, T, no, no, \
      !b ? (T##_value)-1 : (IS_SIGNED) && b == (T##_value)-1 ? 0 : a % b) \
    X(min_##T, WHOLE, 0, T, T, T, no, no, MIN(a, b)) \
    X(max_##T, WHOLE, 0, T, T, T, no, no, MAX(a, b)) \
    X(sad_##T, WHOLE, 0, U, T, T, U, no, c + ((U##_value)MAX(a, b) - (U##_value)MIN(a, b))) \
    X(eq_##T, WHOLE, 0, pred, T, T, no, no, a == b) \
    X(ne_##T, WHOLE, 0, pred, T, T, no, no, a != b) \
    X(lt_##T, WHOLE, 0, pred, T, T, no, no, a < b) \
    X(le_##T, WHOLE, 0, pred, T, T, no, no, a <= b)

#define DOTS(X, A, B, A_IS_SIGNED, B_IS_SIGNED) \
    X(dp4a_##A##_##B, WHOLE, 0, u32, u32, u32, u32, no, c + dot(a, 8, b, A_IS_SIGNED, B_IS_SIGNED)) \
    X(dp2a_##A##_##B, WHOLE, 0, u32, u32, u32, u32, no, c + dot(a, 16, b, A_IS_SIGNED, B_IS_SIGNED))

#define EACH_OPERATION(X) \
    WRAPPING(X, 16, u16) WRAPPING(X, 32, u32) WRAPPING(X, 64, u64) \
    TYPED(X, u16, 16, u16, uint32_t, false) TYPED(X, s16, 16, u16, int32_t, true) \
    TYPED(X, u32, 32, u32, uint64_t, false) TYPED(X, s32, 32, u32, int64_t, true) \
    TYPED(X, u64, 64, u64, u128, false) TYPED(X, s64, 64, u64, s128, true) \
    X(abs_s16, WHOLE, 0, u16, s16, no, no, no, a < 0 ? -a : a) \
    X(abs_s32, WHOLE, 0, u32, s32, no, no, no, a < 0 ? -(uint32_t)a : (uint32_t)a) \
    X(abs_s64, WHOLE, 0, u64, s64, no, no, no, a < 0 ? -(uint64_t)a : (uint64_t)a) \
    X(mul_wide_u16, WHOLE, 0, u32, u16, u16, no, no, a * b) \
    X(mul_wide_s16, WHOLE, 0, s32, s16, s16, no, no, a * b) \
    X(mul_wide_u32, WHOLE, 0, u64, u32, u32, no, no, (uint64_t)a * b) \
    X(mul_wide_s32, WHOLE, 0, s64, s32, s32, no, no, (int64_t)a * b) \
    X(mul24_u32, WHOLE, 0, u32, u32, u32, no, no, \
      (uint64_t)(a & 0xffffff) * (b & 0xffffff) >> self.operation) \
    X(mul24_s32, WHOLE, 0, s32, u32, u32, no, no, \
      (int64_t)element(a, 24, 0, true) * element(b, 24, 0, true) >> self.operation) \
    X(add_sat_s32, WHOLE, 0, s32, s32, s32, no, no, clamped((int64_t)a + b, INT32_MIN, INT32_MAX)) \
    X(sub_sat_s32, WHOLE, 0, s32, s32, s32, no, no, clamped((int64_t)a - b, INT32_MIN, INT32_MAX)) \
    X(carry_32, WHOLE, 0, u32, u32, u32, u32, no, ((uint64_t)a + b + c) >> 32) \
    X(carry_64, WHOLE, 0, u32, u64, u64, u32, no, ((u128)a + b + c) >> 64) \
    DOTS(X, u32, u32, false, false) DOTS(X, u32, s32, false, true) \
    DOTS(X, s32, u32, true, false) DOTS(X, s32, s32, true, true) \
    X(packed, WHOLE, 0, u32, u32, u32, u32, no, IF_ACTIVE(elementwise(&self, a, b, c)))

EACH_OPERATION(DEFINE_OPERATION)
const lanewise_operation TABLE(INTEGER_OPERATIONS)[] = {EACH_OPERATION(LIST_OPERATION) {0}};
/* clang-format on */
