/* Arithmetic on scalars. PTX computes in 32 and 64 bits, so narrower numbers are widened first and
 * narrowed afterwards. */
#pragma once

#include "backends/sim/spirv/translator.h"

#define SCALARS(...) (const scalar[]){__VA_ARGS__}, COUNT_OF(((const scalar[]){__VA_ARGS__}))
#define COMPUTE(t, type, pattern, ...) code_compute(&(t)->code, type, pattern, SCALARS(__VA_ARGS__))
#define EFFECT(t, pattern, ...) code_add(&(t)->code, STEP_EFFECT, pattern, 0, SCALARS(__VA_ARGS__))

/* A step that has a result and no operands. */
static inline scalar fetched(translator *t, scalar_type type, const char *pattern) {
    return code_compute(&t->code, type, pattern, NULL, 0);
}

static inline scalar binary(translator *t, const char *pattern, scalar a, scalar b) {
    return COMPUTE(t, a.type, pattern, a, b);
}

static inline scalar holds(translator *t, const char *pattern, scalar a, scalar b) {
    return COMPUTE(t, AS_BOOL, pattern, a, b);
}

static inline scalar constant_of(scalar_type type, uint64_t bits) {
    return (scalar){bits & UINT64_MAX >> (64 - bits_of(type)), type, true};
}

static inline scalar word_of(uint64_t bits) {
    return constant_of(AS_U32, bits);
}

static inline scalar_type integer_type(unsigned bits, bool with_sign) {
    return (with_sign ? AS_S8 : AS_U8) + (bits > 8) + (bits > 16) + (bits > 32);
}

/* In which a number of that type is computed. */
static inline scalar_type wide_type(scalar_type type) {
    return bits_of(type) == 64 ? type : is_real(type) ? AS_F32 : is_signed(type) ? AS_S32 : AS_U32;
}

/* A constant that is as wide as `like`. */
scalar spv_real(scalar like, double value);
/* An undefined value, which messages call `name`. */
scalar spv_unset(translator *t, scalar_type type, const char *name);

scalar spv_wide_real(translator *t, scalar value);
/* Takes its bits as an integer with or without a sign, whatever its type says. */
scalar spv_wide_integer(translator *t, scalar value, bool with_sign);
/* An integer of any size as one of 32 or 64 bits. */
scalar spv_resized(translator *t, scalar value, unsigned bits, bool with_sign);
/* Rounds or cuts a wide number to a type. A wide real may also become wider. */
scalar spv_narrowed(translator *t, scalar wide, scalar_type type);
/* `mode` is a rounding of PTX, such as "rz". */
scalar spv_rounded(translator *t, scalar wide, scalar_type type, const char *mode);

scalar spv_choose(translator *t, scalar condition, scalar yes, scalar no);
/* `count` bits from bit `first` on, as an unsigned integer. */
scalar spv_bit_field(translator *t, scalar value, unsigned first, unsigned count);
/* The integer of `bits` whose pieces these are, from the lowest on. */
scalar spv_joined(translator *t, const scalar *pieces, size_t count, unsigned bits);
/* The wide sum of the products of `count` reals of each value, taken at those distances. */
scalar spv_dot(translator *t, spv_value a, uint64_t a_first, uint64_t a_step, spv_value b,
               uint64_t b_first, uint64_t count);
/* The wide sum of two integers, held to the range of one of `bits`. */
scalar spv_saturated_sum(translator *t, scalar a, scalar b, unsigned bits, bool with_sign);
/* `value` of another lane. */
scalar spv_shuffled(translator *t, scalar value, scalar lane);
