/* Conversions, bit casts, and GLSL's functions that pack and unpack. */
#include "backends/sim/spirv/scalars.h"

#include <spirv/unified1/GLSL.std.450.h>

static scalar convert_real(translator *t, spirv_instruction at, scalar_type type, scalar value) {
    static const char *const MODES[] = {"rn", "rz", "rp", "rm"};
    spirv_instruction mode = spv_decoration(t, spirv_word(at, 2), SpvDecorationFPRoundingMode);
    scalar wide = spv_wide_real(t, value);
    return mode ? spv_rounded(t, wide, type, MODES[spirv_word(mode, 3) % COUNT_OF(MODES)])
                : spv_narrowed(t, wide, type);
}

/* What is too small for a normal f16 becomes 0. */
static scalar quantize(translator *t, scalar value) {
    scalar half = spv_wide_real(t, spv_rounded(t, spv_wide_real(t, value), AS_F16, "rn"));
    scalar is_tiny =
        holds(t, "setp.lt.f32", COMPUTE(t, AS_F32, "abs.f32", half), spv_real(half, 0x1p-14));
    return spv_choose(t, is_tiny, binary(t, "mul.rn.f32", half, spv_real(half, 0)), half);
}

static scalar convert(translator *t, spirv_instruction at, scalar_type type, const scalar *in) {
    uint32_t op = spirv_op(at);
    unsigned bits = MAX(bits_of(type), 32);
    bool with_sign = op == SpvOpConvertFToS || op == SpvOpConvertSToF || op == SpvOpSConvert;
    char sign = with_sign ? 's' : 'u';
    scalar wide;
    if (op == SpvOpFConvert)
        return convert_real(t, at, type, in[0]);
    if (op == SpvOpQuantizeToF16)
        return quantize(t, in[0]);
    if (op == SpvOpConvertFToU || op == SpvOpConvertFToS)
        wide = COMPUTE(t, wide_type(type), arena_format(&t->pool, "cvt.rzi.%c%u.f#", sign, bits),
                       spv_wide_real(t, in[0]));
    else if (op == SpvOpConvertSToF || op == SpvOpConvertUToF)
        wide = COMPUTE(t, wide_type(type), arena_format(&t->pool, "cvt.rn.f%u.%c#", bits, sign),
                       spv_wide_integer(t, in[0], with_sign));
    else
        wide = spv_resized(t, in[0], bits, with_sign);
    return spv_narrowed(t, wide, type);
}

static void cast_bits(translator *t, spv_value from, spv_value to) {
    uint64_t given = from.type->scalars, wanted = to.type->scalars;
    unsigned bits = bits_of(to.type->number);
    if (!given || bits < 8 || given * bits_of(from.type->number) != wanted * bits) {
        spv_damaged(t, "a bit cast changes the size");
        return;
    }
    for (uint64_t i = 0; i < wanted && spv_spend(t, 1); i++) {
        const scalar *first = &from.scalars[i * given / wanted];
        spv_set(t, to, i,
                given >= wanted ? spv_joined(t, first, given / wanted, bits)
                                : spv_bit_field(t, *first, i % (wanted / given) * bits, bits));
    }
}

bool spv_conversion_instruction(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    if (op == SpvOpBitcast) {
        spv_value from = spv_operand(t, at, 3);
        cast_bits(t, from, spv_result(t, at));
    } else if ((op >= SpvOpConvertFToU && op <= SpvOpConvertPtrToU) || op == SpvOpConvertUToPtr) {
        const spv_type *from = spv_operand(t, at, 3).type, *to = spv_type_of(t, spirv_word(at, 1));
        if (from->use != to->use)
            spv_lacks(t, "changing a cooperative matrix's use (GL_NV_cooperative_matrix2)");
        spv_map(t, at, 3, convert);
    } else {
        return false;
    }
    return true;
}

typedef enum { PIECE_HALF, PIECE_UNSIGNED, PIECE_SIGNED } piece_kind;

static double largest_piece(piece_kind kind, unsigned bits) {
    return (1 << (bits - (kind == PIECE_SIGNED))) - 1;
}

static scalar packed_piece(translator *t, scalar value, piece_kind kind, unsigned bits) {
    scalar x = spv_wide_real(t, value);
    if (kind == PIECE_HALF)
        return spv_rounded(t, x, AS_F16, "rn");
    x = binary(t, "max.f#", x, spv_real(x, kind == PIECE_SIGNED ? -1 : 0));
    x = binary(t, "min.f#", x, spv_real(x, 1));
    x = binary(t, "mul.rn.f#", x, spv_real(x, largest_piece(kind, bits)));
    return spv_bit_field(t, COMPUTE(t, AS_S32, "cvt.rni.s32.f#", x), 0, bits);
}

static scalar unpacked_piece(translator *t, scalar piece, piece_kind kind) {
    if (kind == PIECE_HALF)
        return spv_wide_real(t, spv_retyped(t, piece, AS_F16));
    scalar x =
        COMPUTE(t, AS_F32, "cvt.rn.f32.s32", spv_wide_integer(t, piece, kind == PIECE_SIGNED));
    x = binary(t, "div.rn.f32", x, spv_real(x, largest_piece(kind, bits_of(piece.type))));
    return binary(t, "max.f32", x, spv_real(x, -1));
}

static void repack(translator *t, spirv_instruction at, piece_kind kind, unsigned count) {
    spv_value from = spv_operand(t, at, 5), to = spv_result(t, at);
    unsigned bits = 32 / count;
    scalar pieces[4];
    if (spirv_word(at, 4) <= GLSLstd450PackHalf2x16) {
        for (unsigned i = 0; i < count; i++)
            pieces[i] = packed_piece(t, spv_get(t, from, i), kind, bits);
        spv_set(t, to, 0, spv_joined(t, pieces, count, 32));
        return;
    }
    for (unsigned i = 0; i < count; i++)
        spv_set(t, to, i,
                unpacked_piece(t, spv_bit_field(t, spv_get(t, from, 0), i * bits, bits), kind));
}

bool spv_packing_function(translator *t, spirv_instruction at) {
    switch (spirv_word(at, 4)) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450UnpackSnorm4x8: repack(t, at, PIECE_SIGNED, 4); return true;
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450UnpackUnorm4x8: repack(t, at, PIECE_UNSIGNED, 4); return true;
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450UnpackSnorm2x16: repack(t, at, PIECE_SIGNED, 2); return true;
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450UnpackUnorm2x16: repack(t, at, PIECE_UNSIGNED, 2); return true;
    case GLSLstd450PackHalf2x16:
    case GLSLstd450UnpackHalf2x16: repack(t, at, PIECE_HALF, 2); return true;
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32: {
        spv_value from = spv_operand(t, at, 5);
        cast_bits(t, from, spv_result(t, at));
        return true;
    }
    default: return false;
    }
}
