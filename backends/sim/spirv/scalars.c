#include "backends/sim/spirv/scalars.h"

#include <string.h>

scalar spv_real(scalar like, double value) {
    float single = (float)value;
    uint64_t bits = 0;
    if (like.type == AS_F64)
        memcpy(&bits, &value, sizeof(value));
    else
        memcpy(&bits, &single, sizeof(single));
    return constant_of(like.type == AS_F64 ? AS_F64 : AS_F32, bits);
}

scalar spv_unset(translator *t, scalar_type type, const char *name) {
    if (type == AS_BOOL)
        return holds(t, "setp.ne.u32", spv_unset(t, AS_U32, name), word_of(0));
    if (bits_of(type) < 32)
        return spv_retyped(t, spv_bit_field(t, spv_unset(t, AS_U32, name), 0, bits_of(type)), type);
    return fetched(t, type,
                   arena_format(&t->pool, "sim.forget.b%u $, \"%s\"", bits_of(type), name));
}

scalar spv_wide_real(translator *t, scalar value) {
    if (value.type == AS_F16 && value.is_constant)
        return spv_real(value, dtype_decode(&DTYPES[DTYPE_F16], value.bits));
    if (value.type == AS_F16)
        return COMPUTE(t, AS_F32, "cvt.f32.f16", value);
    if (value.type == AS_BF16)
        return COMPUTE(t, AS_F32, "shl.b32", value, word_of(16));
    return spv_retyped(t, value, bits_of(value.type) == 64 ? AS_F64 : AS_F32);
}

scalar spv_wide_integer(translator *t, scalar value, bool with_sign) {
    unsigned bits = bits_of(value.type);
    scalar_type type = integer_type(MAX(bits, 32), with_sign);
    if (!with_sign || (bits != 8 && bits != 16))
        return spv_retyped(t, value, type);
    if (value.is_constant)
        return constant_of(type, bits == 8 ? (int8_t)value.bits : (int16_t)value.bits);
    return COMPUTE(t, type, bits == 8 ? "cvt.s32.s8" : "cvt.s32.s16", value);
}

scalar spv_resized(translator *t, scalar value, unsigned bits, bool with_sign) {
    scalar wide = spv_wide_integer(t, value, with_sign);
    scalar_type type = integer_type(bits, with_sign);
    if (bits_of(wide.type) == bits)
        return wide;
    if (wide.is_constant)
        return constant_of(type, with_sign ? (uint64_t)(int32_t)wide.bits : wide.bits);
    return COMPUTE(t, type,
                   bits == 32  ? "cvt.u32.u64"
                   : with_sign ? "cvt.s64.s32"
                               : "cvt.u64.u32",
                   wide);
}

scalar spv_rounded(translator *t, scalar wide, scalar_type type, const char *mode) {
    if (wide.type == type)
        return wide;
    if (type == AS_F64)
        return COMPUTE(t, type, "cvt.f64.f32", wide);
    if (type == AS_BF16)
        wide = spv_rounded(t, wide, AS_F32, mode);
    const char *name = type == AS_F16 ? "f16" : type == AS_BF16 ? "bf16" : "f32";
    return COMPUTE(t, type, arena_format(&t->pool, "cvt.%s.%s.f#", mode, name), wide);
}

scalar spv_narrowed(translator *t, scalar wide, scalar_type type) {
    if (is_real(type))
        return spv_rounded(t, wide, type, type == AS_F16 && t->truncates_f16 ? "rz" : "rn");
    if (type == AS_BOOL || bits_of(type) >= 32)
        return spv_retyped(t, wide, type);
    return spv_retyped(t, spv_bit_field(t, spv_retyped(t, wide, AS_U32), 0, bits_of(type)), type);
}

scalar spv_choose(translator *t, scalar condition, scalar yes, scalar no) {
    no = spv_retyped(t, no, yes.type);
    condition = spv_retyped(t, condition, AS_BOOL);
    if (condition.is_constant)
        return condition.bits ? yes : no;
    if (yes.type != AS_BOOL)
        return COMPUTE(t, yes.type, "selp.b#", yes, no, condition);
    scalar first = binary(t, "and.pred", condition, yes);
    return binary(t, "or.pred", first,
                  binary(t, "and.pred", COMPUTE(t, AS_BOOL, "not.pred", condition), no));
}

/* Shifts and masks keep an undefined half of a word from spoiling the other. */
scalar spv_bit_field(translator *t, scalar value, unsigned first, unsigned count) {
    scalar field = spv_wide_integer(t, value, false);
    if (field.is_constant)
        return constant_of(integer_type(count, false), field.bits >> first);
    if (first)
        field = binary(t, "shr.u#", field, word_of(first));
    if (count < 64)
        field = spv_resized(t, field, 32, false);
    if (count < 32 && first + count < bits_of(value.type))
        field = binary(t, "and.b32", field, word_of((1U << count) - 1));
    return spv_retyped(t, field, integer_type(count, false));
}

scalar spv_joined(translator *t, const scalar *pieces, size_t count, unsigned bits) {
    scalar whole = spv_resized(t, pieces[0], MAX(bits, 32), false);
    for (size_t i = 1; i < count; i++) {
        scalar piece = spv_resized(t, pieces[i], MAX(bits, 32), false);
        whole = binary(t, "or.b#", whole, binary(t, "shl.b#", piece, word_of(i * bits / count)));
    }
    return whole;
}

scalar spv_dot(translator *t, spv_value a, uint64_t a_first, uint64_t a_step, spv_value b,
               uint64_t b_first, uint64_t count) {
    scalar sum = constant_of(AS_F32, 0);
    for (uint64_t i = 0; i < count && spv_spend(t, 1); i++) {
        scalar x = spv_wide_real(t, spv_get(t, a, a_first + i * a_step));
        scalar y = spv_wide_real(t, spv_get(t, b, b_first + i));
        sum = i ? COMPUTE(t, x.type, "fma.rn.f#", x, y, sum) : binary(t, "mul.rn.f#", x, y);
    }
    return sum;
}

scalar spv_saturated_sum(translator *t, scalar a, scalar b, unsigned bits, bool with_sign) {
    if (bits > 32)
        spv_lacks(t, "saturating sums of 64 bits");
    uint64_t span = 1ULL << (MIN(bits, 32) - with_sign);
    scalar sum = spv_resized(t, a, 64, with_sign);
    sum = binary(t, "add.s64", sum, spv_resized(t, b, 64, with_sign));
    sum = binary(t, "min.s64", sum, constant_of(AS_S64, span - 1));
    sum = binary(t, "max.s64", sum, constant_of(AS_S64, with_sign ? -span : 0));
    return spv_resized(t, sum, 32, false);
}

scalar spv_shuffled(translator *t, scalar value, scalar lane) {
    if (value.type == AS_BOOL) {
        scalar number = spv_choose(t, value, word_of(1), word_of(0));
        return holds(t, "setp.ne.u32", spv_shuffled(t, number, lane), word_of(0));
    }
    if (bits_of(value.type) < 64)
        return binary(t, "sim.shuffle.b32", code_in_register(&t->code, value), lane);
    scalar halves[2];
    for (unsigned i = 0; i < 2; i++)
        halves[i] = spv_shuffled(t, spv_bit_field(t, value, 32 * i, 32), lane);
    return spv_retyped(t, spv_joined(t, halves, 2, 64), value.type);
}
