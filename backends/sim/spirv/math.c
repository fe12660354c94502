/* The functions of GLSL.std.450 that work on each component alone. */
#include "backends/sim/spirv/scalars.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

enum { F64_MANTISSA_BITS = 52, F64_EXPONENT_MASK = 0x7FF, EXPONENT_OF_HALF = 1022 };

/* Those that are one instruction on all of their operands. */
static const char *const PLAIN[GLSLstd450Count] = {
    [GLSLstd450Round] = "cvt.rni.f#.f#",
    [GLSLstd450RoundEven] = "cvt.rni.f#.f#",
    [GLSLstd450Trunc] = "cvt.rzi.f#.f#",
    [GLSLstd450FAbs] = "abs.f#",
    [GLSLstd450SAbs] = "abs.s#",
    [GLSLstd450Floor] = "cvt.rmi.f#.f#",
    [GLSLstd450Ceil] = "cvt.rpi.f#.f#",
    [GLSLstd450Sin] = "sim.math.sin.f#",
    [GLSLstd450Cos] = "sim.math.cos.f#",
    [GLSLstd450Tan] = "sim.math.tan.f#",
    [GLSLstd450Asin] = "sim.math.asin.f#",
    [GLSLstd450Acos] = "sim.math.acos.f#",
    [GLSLstd450Atan] = "sim.math.atan.f#",
    [GLSLstd450Sinh] = "sim.math.sinh.f#",
    [GLSLstd450Cosh] = "sim.math.cosh.f#",
    [GLSLstd450Tanh] = "sim.math.tanh.f#",
    [GLSLstd450Asinh] = "sim.math.asinh.f#",
    [GLSLstd450Acosh] = "sim.math.acosh.f#",
    [GLSLstd450Atanh] = "sim.math.atanh.f#",
    [GLSLstd450Atan2] = "sim.math.atan2.f#",
    [GLSLstd450Exp] = "sim.math.exp.f#",
    [GLSLstd450Log] = "sim.math.log.f#",
    [GLSLstd450Exp2] = "sim.math.exp2.f#",
    [GLSLstd450Log2] = "sim.math.log2.f#",
    [GLSLstd450Sqrt] = "sqrt.rn.f#",
    [GLSLstd450InverseSqrt] = "rsqrt.approx.f#",
    [GLSLstd450FMin] = "min.f#",
    [GLSLstd450UMin] = "min.u#",
    [GLSLstd450SMin] = "min.s#",
    [GLSLstd450FMax] = "max.f#",
    [GLSLstd450UMax] = "max.u#",
    [GLSLstd450SMax] = "max.s#",
    [GLSLstd450Fma] = "fma.rn.f#",
    [GLSLstd450NMin] = "min.f#",
    [GLSLstd450NMax] = "max.f#",
};

static scalar clamp_real(translator *t, scalar x, scalar least, scalar most) {
    return binary(t, "min.f#", binary(t, "max.f#", x, least), most);
}

static scalar sign_of(translator *t, scalar x) {
    scalar zero = spv_real(x, 0);
    scalar rest = spv_choose(t, holds(t, "setp.lt.f#", x, zero), spv_real(x, -1), x);
    return spv_choose(t, holds(t, "setp.gt.f#", x, zero), spv_real(x, 1), rest);
}

/* GLSL leaves a negative base undefined. Devices give NaN, unless the compiler sees the exponent.
 */
static scalar power(translator *t, scalar x, scalar y) {
    scalar exact = binary(t, "sim.math.pow.f#", x, y);
    return y.is_constant
               ? exact
               : spv_choose(t, holds(t, "setp.lt.f#", x, spv_real(x, 0)), spv_real(x, NAN), exact);
}

static scalar mix(translator *t, scalar x, scalar y, scalar share) {
    scalar kept = binary(t, "mul.rn.f#", x, binary(t, "sub.rn.f#", spv_real(x, 1), share));
    return COMPUTE(t, x.type, "fma.rn.f#", y, share, kept);
}

static scalar smooth_step(translator *t, scalar first, scalar last, scalar x) {
    scalar span = binary(t, "sub.rn.f#", last, first);
    scalar part = binary(t, "div.rn.f#", binary(t, "sub.rn.f#", x, first), span);
    part = clamp_real(t, part, spv_real(x, 0), spv_real(x, 1));
    scalar slope = COMPUTE(t, x.type, "fma.rn.f#", part, spv_real(x, -2), spv_real(x, 3));
    return binary(t, "mul.rn.f#", binary(t, "mul.rn.f#", part, part), slope);
}

/* In two halves, for 2 to the whole exponent may be out of range. */
static scalar scale(translator *t, scalar x, scalar exponent) {
    scalar whole = spv_resized(t, exponent, 32, true),
           half = binary(t, "shr.s32", whole, word_of(1));
    scalar parts[2] = {half, binary(t, "sub.s32", whole, half)};
    scalar result = spv_rounded(t, x, AS_F64, "rn");
    for (int i = 0; i < 2; i++) {
        scalar part = COMPUTE(t, AS_F64, "cvt.rn.f64.s32", parts[i]);
        result = binary(t, "mul.rn.f64", result, COMPUTE(t, AS_F64, "sim.math.exp2.f64", part));
    }
    return result;
}

static scalar wide_function(translator *t, uint32_t function, const scalar *in) {
    scalar x = in[0];
    switch (function) {
    case GLSLstd450FSign: return sign_of(t, x);
    case GLSLstd450SSign:
        return binary(t, "max.s#", binary(t, "min.s#", x, constant_of(x.type, 1)),
                      constant_of(x.type, UINT64_MAX));
    case GLSLstd450Fract: return binary(t, "sub.rn.f#", x, COMPUTE(t, x.type, "cvt.rmi.f#.f#", x));
    case GLSLstd450Radians: return binary(t, "mul.rn.f#", x, spv_real(x, M_PI / 180));
    case GLSLstd450Degrees: return binary(t, "mul.rn.f#", x, spv_real(x, 180 / M_PI));
    case GLSLstd450Pow: return power(t, x, in[1]);
    case GLSLstd450NClamp:
    case GLSLstd450FClamp: return clamp_real(t, x, in[1], in[2]);
    case GLSLstd450UClamp: return binary(t, "min.u#", binary(t, "max.u#", x, in[1]), in[2]);
    case GLSLstd450SClamp: return binary(t, "min.s#", binary(t, "max.s#", x, in[1]), in[2]);
    case GLSLstd450FMix: return mix(t, x, in[1], in[2]);
    case GLSLstd450Step:
        return spv_choose(t, holds(t, "setp.lt.f#", in[1], x), spv_real(x, 0), spv_real(x, 1));
    case GLSLstd450SmoothStep: return smooth_step(t, x, in[1], in[2]);
    case GLSLstd450Ldexp: return scale(t, x, in[1]);
    case GLSLstd450FindILsb:
        return COMPUTE(t, AS_U32, "bfind.u#",
                       binary(t, "and.b#", x, COMPUTE(t, x.type, "neg.s#", x)));
    case GLSLstd450FindSMsb: return COMPUTE(t, AS_U32, "bfind.s#", x);
    case GLSLstd450FindUMsb: return COMPUTE(t, AS_U32, "bfind.u#", x);
    default: spv_lacks(t, "instruction %u of GLSL.std.450", function); return x;
    }
}

static bool takes_signed(uint32_t function) {
    return function == GLSLstd450SAbs || function == GLSLstd450SSign ||
           function == GLSLstd450SMin || function == GLSLstd450SMax ||
           function == GLSLstd450SClamp || function == GLSLstd450FindSMsb ||
           function == GLSLstd450Ldexp;
}

static scalar apply(translator *t, spirv_instruction at, scalar_type type, const scalar *in) {
    enum { MOST_INPUTS = 3 };
    uint32_t function = spirv_word(at, 4), count = MIN(MAX(spirv_length(at), 5) - 5, MOST_INPUTS);
    scalar wide[MOST_INPUTS];
    for (int i = 0; i < MOST_INPUTS; i++)
        wide[i] = is_real(in[i].type) ? spv_wide_real(t, in[i])
                                      : spv_wide_integer(t, in[i], takes_signed(function));
    scalar result = PLAIN[function]
                        ? code_compute(&t->code, wide[0].type, PLAIN[function], wide, count)
                        : wide_function(t, function, wide);
    if (!is_real(type))
        result = spv_resized(t, result, MAX(bits_of(type), 32), true);
    return spv_narrowed(t, result, type);
}

/* As an f64, in which a subnormal f32 is a normal number. */
static scalar split_exponent(translator *t, scalar x, scalar *exponent) {
    scalar wide = spv_rounded(t, x, AS_F64, "rn"), bits = spv_retyped(t, wide, AS_U64);
    scalar field =
        spv_resized(t, binary(t, "shr.u64", bits, word_of(F64_MANTISSA_BITS)), 32, false);
    field = binary(t, "and.b32", field, word_of(F64_EXPONENT_MASK));
    scalar is_zero = holds(t, "setp.eq.u32", field, word_of(0));
    *exponent =
        spv_choose(t, is_zero, word_of(0), binary(t, "sub.s32", field, word_of(EXPONENT_OF_HALF)));
    bits = binary(t, "and.b64", bits,
                  constant_of(AS_U64, ~((uint64_t)F64_EXPONENT_MASK << F64_MANTISSA_BITS)));
    bits = binary(t, "or.b64", bits,
                  constant_of(AS_U64, (uint64_t)EXPONENT_OF_HALF << F64_MANTISSA_BITS));
    return spv_choose(t, is_zero, wide, spv_retyped(t, bits, AS_F64));
}

/* modf and frexp, whose second result goes through a pointer or into the rest of a struct. */
static void split(translator *t, spirv_instruction at, bool takes_exponent, bool has_pointer) {
    spv_value from = spv_operand(t, at, 5);
    spv_pointer place = has_pointer ? spv_pointer_at(t, at, 6) : (spv_pointer){0};
    spv_value result = spv_result(t, at),
              others = has_pointer ? spv_new_value(t, place.type) : result;
    uint64_t first = has_pointer ? 0 : from.type->scalars;
    for (uint64_t i = 0; i < from.type->scalars && spv_spend(t, 1); i++) {
        scalar x = spv_wide_real(t, from.scalars[i]), part, other;
        if (takes_exponent) {
            part = split_exponent(t, x, &other);
        } else {
            other = COMPUTE(t, x.type, "cvt.rzi.f#.f#", x);
            part = binary(t, "sub.rn.f#", x, other);
        }
        spv_set(t, result, i, spv_narrowed(t, part, from.type->number));
        spv_set(t, others, first + i, spv_narrowed(t, other, spv_get(t, others, first + i).type));
    }
    if (has_pointer)
        spv_store(t, &place, others);
}

bool spv_math_function(translator *t, spirv_instruction at) {
    uint32_t function = spirv_word(at, 4);
    if (function == GLSLstd450Modf || function == GLSLstd450ModfStruct)
        split(t, at, false, function == GLSLstd450Modf);
    else if (function == GLSLstd450Frexp || function == GLSLstd450FrexpStruct)
        split(t, at, true, function == GLSLstd450Frexp);
    else if (function < GLSLstd450Count)
        spv_map(t, at, 5, apply);
    return function < GLSLstd450Count;
}
