/* Conversions between types. Those to f32 and f64 round as the processor is set to. */
#include "backends/sim/arithmetic/lanes.h"

#include "base/memory.h"

static uint32_t narrowed(const instruction *in, double value) {
    return narrow_bits(value, TYPES[in->type].element, in->operation, in->flags);
}

static uint32_t narrowed_pair(const instruction *in, double upper, double lower) {
    return narrowed(in, upper) << TYPES[in->type].bits / 2 | narrowed(in, lower);
}

static uint32_t converted_pair(const instruction *in, uint32_t pair) {
    value_type from = TYPES[in->source_type].element;
    return narrowed_pair(in, number_of_bits(pair >> TYPES[from].bits, from),
                         number_of_bits(pair, from));
}

/* So that a second rounding, to a narrower type, gives what a single one would. */
static inline double odd_double(uint64_t size) {
    return size >> 53 ? (double)((size | ((size & 0x7ff) + 0x7ff)) >> 11) * 0x1p11 : (double)size;
}

/* As a card does cvt.rna: on the bits, so that it treats a NaN like an infinity. */
static inline uint32_t tf32_away(uint32_t bits, bool stays_finite) {
    enum { EXPONENT = 0x7f800000, STEP = 0x2000 };
    uint32_t rounded = ((bits & EXPONENT) == EXPONENT ? bits : bits + STEP / 2) / STEP * STEP;
    return stays_finite && (rounded & EXPONENT) == EXPONENT ? rounded - STEP : rounded;
}

static int64_t saturated(const instruction *in, int64_t value, bool is_huge) {
    int bits = (int)in->bytes;
    bool is_signed = type_is_signed(in->type);
    uint64_t most = UINT64_MAX >> (64 - bits + is_signed);
    if (value < 0 && !is_huge)
        return is_signed ? MAX(value, -(int64_t)most - 1) : 0;
    return (int64_t)MIN((uint64_t)value, most);
}

/* clang-format off */
/* Cuts off the fraction, and saturates. A NaN gives 0 from f32 to 32 bits, and else the top bit. */
#define TO_INTEGER(X, T, F, LEAST, END, MOST, FOR_NAN) \
    X(T##_of_##F, WHOLE, 0, T, F, no, no, no, \
      isnan(a) ? (T##_value)(FOR_NAN) : a >= (END) ? (MOST) : (T##_value)(a > (LEAST) ? a : (LEAST)))

#define WITH_INTEGERS(X, F, NAN_IN_32) \
    TO_INTEGER(X, s32, F, -0x1p31F, 0x1p31F, INT32_MAX, NAN_IN_32) \
    TO_INTEGER(X, u32, F, 0, 0x1p32F, UINT32_MAX, NAN_IN_32) \
    TO_INTEGER(X, s64, F, -0x1p63F, 0x1p63F, INT64_MAX, INT64_MIN) \
    TO_INTEGER(X, u64, F, 0, 0x1p64F, UINT64_MAX, INT64_MIN) \
    X(F##_of_s32, WHOLE, 0, F, s32, no, no, no, a) \
    X(F##_of_u32, WHOLE, 0, F, u32, no, no, no, a ? (F##_value)(int64_t)a : 0) \
    X(F##_of_s64, WHOLE, 0, F, s64, no, no, no, a) \
    X(F##_of_u64, WHOLE, 0, F, u64, no, no, no, a ? (F##_value)a : 0)

#define WITH_HALF(X, H) \
    X(f32_of_##H, WHOLE, 0, u32, u16, no, no, no, bits_of_float(float_of_##H(a))) \
    X(H##_of_f32, WHOLE, 0, u32, f32, no, no, no, H##_of_float(a)) \
    X(H##x2_of_f32, PAIR, 0, u32, f32, f32, no, no, H##_of_float(a) << 16 | H##_of_float(b))

#define EACH_OPERATION(X) \
    WITH_INTEGERS(X, f32, 0) WITH_INTEGERS(X, f64, INT32_MIN) WITH_HALF(X, f16) WITH_HALF(X, bf16) \
    X(f64_of_f32, WHOLE, 0, f64, f32, no, no, no, a) \
    X(f32_of_f64, WHOLE, 0, f32, f64, no, no, no, a) \
    X(odd_f64_of_u64, WHOLE, 0, f64, u64, no, no, no, odd_double(a)) \
    X(odd_f64_of_s64, WHOLE, 0, f64, s64, no, no, no, \
      a < 0 ? -odd_double(-(uint64_t)a) : odd_double((uint64_t)a)) \
    X(tf32_of_f32, WHOLE, 0, u32, u32, no, no, no, tf32_away(a, self.flags & FLAG_STAYS_FINITE)) \
    X(narrow_of_f32, WHOLE, 0, u32, f32, no, no, no, IF_ACTIVE(narrowed(&self, a))) \
    X(narrow_of_f64, WHOLE, 0, u32, f64, no, no, no, IF_ACTIVE(narrowed(&self, a))) \
    X(pair_of_f32, PAIR, 0, u32, f32, f32, no, no, IF_ACTIVE(narrowed_pair(&self, a, b))) \
    X(pair_of_pair, HALVES, 0, u32, u32, no, no, no, IF_ACTIVE(converted_pair(&self, a))) \
    X(saturate_s64, WHOLE, 0, s64, s64, no, no, no, saturated(&self, a, false)) \
    X(saturate_u64, WHOLE, 0, s64, s64, no, no, no, saturated(&self, a, true))

EACH_OPERATION(DEFINE_OPERATION)
const lanewise_operation TABLE(CONVERSIONS)[] = {EACH_OPERATION(LIST_OPERATION) {0}};
/* clang-format on */
