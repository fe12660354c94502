/* Operations that work on each component alone: numbers, bits, logic and comparisons. */
#include "backends/sim/spirv/scalars.h"

typedef enum { TAKES_BITS, TAKES_SIGNED, TAKES_REALS, TAKES_BOOLS } operand_kind;

typedef struct {
    const char *pattern;
    operand_kind takes;
    int count;
} plain_operation;

/* Those that are one instruction of PTX. */
static const plain_operation PLAIN[] = {
    [SpvOpSNegate] = {"neg.s#", TAKES_BITS, 1},
    [SpvOpFNegate] = {"neg.f#", TAKES_REALS, 1},
    [SpvOpIAdd] = {"add.s#", TAKES_BITS, 2},
    [SpvOpFAdd] = {"add.rn.f#", TAKES_REALS, 2},
    [SpvOpISub] = {"sub.s#", TAKES_BITS, 2},
    [SpvOpFSub] = {"sub.rn.f#", TAKES_REALS, 2},
    [SpvOpIMul] = {"mul.lo.s#", TAKES_BITS, 2},
    [SpvOpFMul] = {"mul.rn.f#", TAKES_REALS, 2},
    [SpvOpUDiv] = {"div.u#", TAKES_BITS, 2},
    [SpvOpSDiv] = {"div.s#", TAKES_SIGNED, 2},
    [SpvOpFDiv] = {"div.rn.f#", TAKES_REALS, 2},
    [SpvOpUMod] = {"rem.u#", TAKES_BITS, 2},
    [SpvOpSRem] = {"rem.s#", TAKES_SIGNED, 2},
    [SpvOpLogicalNotEqual] = {"xor.pred", TAKES_BOOLS, 2},
    [SpvOpLogicalOr] = {"or.pred", TAKES_BOOLS, 2},
    [SpvOpLogicalAnd] = {"and.pred", TAKES_BOOLS, 2},
    [SpvOpLogicalNot] = {"not.pred", TAKES_BOOLS, 1},
    [SpvOpOrdered] = {"setp.num.f#", TAKES_REALS, 2},
    [SpvOpUnordered] = {"setp.nan.f#", TAKES_REALS, 2},
    [SpvOpIEqual] = {"setp.eq.u#", TAKES_BITS, 2},
    [SpvOpINotEqual] = {"setp.ne.u#", TAKES_BITS, 2},
    [SpvOpUGreaterThan] = {"setp.gt.u#", TAKES_BITS, 2},
    [SpvOpSGreaterThan] = {"setp.gt.s#", TAKES_SIGNED, 2},
    [SpvOpUGreaterThanEqual] = {"setp.ge.u#", TAKES_BITS, 2},
    [SpvOpSGreaterThanEqual] = {"setp.ge.s#", TAKES_SIGNED, 2},
    [SpvOpULessThan] = {"setp.lt.u#", TAKES_BITS, 2},
    [SpvOpSLessThan] = {"setp.lt.s#", TAKES_SIGNED, 2},
    [SpvOpULessThanEqual] = {"setp.le.u#", TAKES_BITS, 2},
    [SpvOpSLessThanEqual] = {"setp.le.s#", TAKES_SIGNED, 2},
    [SpvOpFOrdEqual] = {"setp.eq.f#", TAKES_REALS, 2},
    [SpvOpFUnordEqual] = {"setp.equ.f#", TAKES_REALS, 2},
    [SpvOpFOrdNotEqual] = {"setp.ne.f#", TAKES_REALS, 2},
    [SpvOpFUnordNotEqual] = {"setp.neu.f#", TAKES_REALS, 2},
    [SpvOpFOrdLessThan] = {"setp.lt.f#", TAKES_REALS, 2},
    [SpvOpFUnordLessThan] = {"setp.ltu.f#", TAKES_REALS, 2},
    [SpvOpFOrdGreaterThan] = {"setp.gt.f#", TAKES_REALS, 2},
    [SpvOpFUnordGreaterThan] = {"setp.gtu.f#", TAKES_REALS, 2},
    [SpvOpFOrdLessThanEqual] = {"setp.le.f#", TAKES_REALS, 2},
    [SpvOpFUnordLessThanEqual] = {"setp.leu.f#", TAKES_REALS, 2},
    [SpvOpFOrdGreaterThanEqual] = {"setp.ge.f#", TAKES_REALS, 2},
    [SpvOpFUnordGreaterThanEqual] = {"setp.geu.f#", TAKES_REALS, 2},
    [SpvOpBitwiseOr] = {"or.b#", TAKES_BITS, 2},
    [SpvOpBitwiseXor] = {"xor.b#", TAKES_BITS, 2},
    [SpvOpBitwiseAnd] = {"and.b#", TAKES_BITS, 2},
    [SpvOpNot] = {"not.b#", TAKES_BITS, 1},
};

static scalar apply(translator *t, const plain_operation *operation, scalar_type type,
                    const scalar *in) {
    scalar wide[2] = {0};
    for (int i = 0; i < operation->count; i++)
        wide[i] = operation->takes == TAKES_BOOLS ? spv_retyped(t, in[i], AS_BOOL)
                  : operation->takes == TAKES_REALS
                      ? spv_wide_real(t, in[i])
                      : spv_wide_integer(t, in[i], operation->takes == TAKES_SIGNED);
    scalar result = code_compute(&t->code, type == AS_BOOL ? type : wide[0].type,
                                 operation->pattern, wide, (size_t)operation->count);
    return spv_narrowed(t, result, type);
}

static scalar plain(translator *t, spirv_instruction at, scalar_type type, const scalar *in) {
    return apply(t, &PLAIN[spirv_op(at)], type, in);
}

/* Of a vector or a matrix. A cooperative matrix may hold integers. */
static scalar scaled(translator *t, spirv_instruction at, scalar_type type, const scalar *in) {
    (void)at;
    return apply(t, &PLAIN[is_real(type) ? SpvOpFMul : SpvOpIMul], type, in);
}

static scalar signed_modulo(translator *t, scalar a, scalar b) {
    scalar zero = constant_of(a.type, 0), rest = binary(t, "rem.s#", a, b);
    scalar differs = holds(t, "setp.lt.s#", binary(t, "xor.b#", rest, b), zero);
    scalar wraps = binary(t, "and.pred", differs, holds(t, "setp.ne.s#", rest, zero));
    return spv_choose(t, wraps, binary(t, "add.s#", rest, b), rest);
}

/* As GLSL defines it and as devices compute it, which is not exact. */
static scalar real_modulo(translator *t, const char *rounding, scalar a, scalar b) {
    scalar times = COMPUTE(t, a.type, rounding, binary(t, "div.rn.f#", a, b));
    return binary(t, "sub.rn.f#", a, binary(t, "mul.rn.f#", b, times));
}

static scalar real_operation(translator *t, spirv_instruction at, scalar_type type,
                             const scalar *in) {
    scalar a = spv_wide_real(t, in[0]);
    if (spirv_op(at) == SpvOpIsNan)
        return holds(t, "setp.nan.f#", a, a);
    if (spirv_op(at) == SpvOpIsInf)
        return holds(t, "setp.eq.f#", COMPUTE(t, a.type, "abs.f#", a),
                     spv_real(a, __builtin_inf()));
    const char *rounding = spirv_op(at) == SpvOpFMod ? "cvt.rmi.f#.f#" : "cvt.rzi.f#.f#";
    return spv_narrowed(t, real_modulo(t, rounding, a, spv_wide_real(t, in[1])), type);
}

static scalar amount(translator *t, scalar value) {
    return spv_resized(t, value, 32, false);
}

/* PTX shifts everything out where the amount is the whole width. */
static scalar low_ones(translator *t, scalar_type type, scalar count) {
    if (count.is_constant)
        return constant_of(type, count.bits < 64 ? ~(UINT64_MAX << count.bits) : UINT64_MAX);
    return COMPUTE(t, type, "not.b#", binary(t, "shl.b#", constant_of(type, UINT64_MAX), count));
}

static scalar extract_bits(translator *t, scalar base, scalar first, scalar count, bool with_sign) {
    scalar shifted = binary(t, "shr.u#", base, first);
    scalar field = binary(t, "and.b#", shifted, low_ones(t, base.type, count));
    if (!with_sign)
        return field;
    scalar spare = count.is_constant ? word_of(bits_of(base.type) - count.bits)
                                     : binary(t, "sub.s32", word_of(bits_of(base.type)), count);
    return binary(t, "shr.s#", binary(t, "shl.b#", field, spare), spare);
}

static scalar insert_bits(translator *t, scalar base, scalar bits, scalar first, scalar count) {
    scalar mask = binary(t, "shl.b#", low_ones(t, base.type, count), first);
    scalar kept = binary(t, "and.b#", base, COMPUTE(t, base.type, "not.b#", mask));
    return binary(t, "or.b#", kept, binary(t, "and.b#", binary(t, "shl.b#", bits, first), mask));
}

static scalar wide_bit_operation(translator *t, uint32_t op, scalar_type type, const scalar *in) {
    scalar a = spv_wide_integer(t, in[0], op == SpvOpShiftRightArithmetic || op == SpvOpSMod);
    switch (op) {
    case SpvOpSMod: return signed_modulo(t, a, spv_wide_integer(t, in[1], true));
    case SpvOpShiftRightLogical: return binary(t, "shr.u#", a, amount(t, in[1]));
    case SpvOpShiftRightArithmetic: return binary(t, "shr.s#", a, amount(t, in[1]));
    case SpvOpShiftLeftLogical: return binary(t, "shl.b#", a, amount(t, in[1]));
    case SpvOpBitFieldInsert: {
        scalar first = amount(t, in[2]), count = amount(t, in[3]);
        return insert_bits(t, a, spv_wide_integer(t, in[1], false), first, count);
    }
    case SpvOpBitCount:
        return spv_resized(t, COMPUTE(t, AS_U32, "popc.b#", a), MAX(bits_of(type), 32), false);
    case SpvOpBitReverse:
        return binary(t, "shr.u#", COMPUTE(t, a.type, "brev.b#", a),
                      word_of(bits_of(a.type) - bits_of(type)));
    default: {
        scalar first = amount(t, in[1]);
        return extract_bits(t, a, first, amount(t, in[2]), op == SpvOpBitFieldSExtract);
    }
    }
}

static scalar bit_operation(translator *t, spirv_instruction at, scalar_type type,
                            const scalar *in) {
    return spv_narrowed(t, wide_bit_operation(t, spirv_op(at), type, in), type);
}

static scalar logic(translator *t, spirv_instruction at, scalar_type type, const scalar *in) {
    if (spirv_op(at) == SpvOpSelect)
        return spv_choose(t, in[0], in[1], in[2]);
    return COMPUTE(t, type, "not.pred", apply(t, &PLAIN[SpvOpLogicalNotEqual], type, in));
}

static void combine_bools(translator *t, spirv_instruction at, const char *pattern) {
    spv_value bools = spv_operand(t, at, 3);
    scalar all = spv_get(t, bools, 0);
    for (uint64_t i = 1; i < bools.type->scalars; i++)
        all = binary(t, pattern, all, bools.scalars[i]);
    spv_set(t, spv_result(t, at), 0, all);
}

/* The carry, the borrow or the upper half of the product. */
static scalar overflow_of(translator *t, uint32_t op, scalar a, scalar b, scalar low) {
    scalar one = constant_of(a.type, 1), zero = constant_of(a.type, 0);
    if (op == SpvOpIAddCarry)
        return spv_choose(t, holds(t, "setp.lt.u#", low, a), one, zero);
    if (op == SpvOpISubBorrow)
        return spv_choose(t, holds(t, "setp.lt.u#", a, b), one, zero);
    if (bits_of(low.type) < 32)
        return binary(t, "shr.u32", binary(t, "mul.lo.s32", a, b), word_of(bits_of(low.type)));
    return binary(t, op == SpvOpSMulExtended ? "mul.hi.s#" : "mul.hi.u#", a, b);
}

static void compute_with_overflow(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    uint32_t low_op = op == SpvOpIAddCarry    ? SpvOpIAdd
                      : op == SpvOpISubBorrow ? SpvOpISub
                                              : SpvOpIMul;
    spv_value a = spv_operand(t, at, 3), b = spv_operand(t, at, 4), result = spv_result(t, at);
    for (uint64_t i = 0; i < a.type->scalars && spv_spend(t, 1); i++) {
        scalar_type type = a.scalars[i].type;
        scalar in[2];
        in[0] = spv_wide_integer(t, a.scalars[i], op == SpvOpSMulExtended);
        in[1] = spv_wide_integer(t, spv_get(t, b, i), op == SpvOpSMulExtended);
        scalar low = apply(t, &PLAIN[low_op], type, in);
        spv_set(t, result, i, low);
        spv_set(t, result, a.type->scalars + i,
                spv_narrowed(t, overflow_of(t, op, in[0], in[1], low), type));
    }
}

static scalar_rule *rule_of(uint32_t op) {
    if (op < COUNT_OF(PLAIN) && PLAIN[op].pattern)
        return plain;
    if (op == SpvOpSMod || (op >= SpvOpShiftRightLogical && op <= SpvOpBitCount))
        return bit_operation;
    if (op == SpvOpFRem || op == SpvOpFMod || op == SpvOpIsNan || op == SpvOpIsInf)
        return real_operation;
    if (op == SpvOpVectorTimesScalar || op == SpvOpMatrixTimesScalar)
        return scaled;
    return op == SpvOpSelect || op == SpvOpLogicalEqual ? logic : NULL;
}

bool spv_arithmetic_instruction(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    if (rule_of(op))
        spv_map(t, at, 3, rule_of(op));
    else if (op == SpvOpAny || op == SpvOpAll)
        combine_bools(t, at, op == SpvOpAny ? "or.pred" : "and.pred");
    else if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended)
        compute_with_overflow(t, at);
    else
        return false;
    return true;
}
