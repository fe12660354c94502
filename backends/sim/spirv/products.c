/* Products of vectors and of matrices, whose scalars lie column by column. */
#include "backends/sim/spirv/scalars.h"

/* Takes the first operand as a matrix of `rows` rows, and the second as one that fits it. */
static void multiply(translator *t, spirv_instruction at, spv_value a, uint64_t rows) {
    spv_value b = spv_operand(t, at, 4), result = spv_result(t, at);
    rows = MAX(rows, 1);
    uint64_t terms = a.type->scalars / rows;
    for (uint64_t i = 0; i < result.type->scalars && spv_spend(t, 1); i++) {
        scalar sum = spv_dot(t, a, i % rows, rows, b, i / rows * terms, terms);
        spv_set(t, result, i, spv_narrowed(t, sum, result.type->number));
    }
}

static void add_dot_of_halves(translator *t, spirv_instruction at, spv_value a) {
    scalar sum = spv_dot(t, a, 0, 1, spv_operand(t, at, 4), 0, 2);
    sum = binary(t, "add.rn.f#", sum, spv_wide_real(t, scalar_at(t, at, 5)));
    spv_set(t, spv_result(t, at), 0, sum);
}

static scalar integer_dot(translator *t, spv_value a, bool a_signed, spv_value b, bool b_signed,
                          unsigned bits) {
    if (a.type->form == FORM_SCALAR) { /* four bytes */
        const char *pattern = !a_signed  ? "dp4a.u32.u32"
                              : b_signed ? "dp4a.s32.s32"
                                         : "dp4a.s32.u32";
        scalar sum = COMPUTE(t, AS_S32, pattern, spv_get(t, a, 0), spv_get(t, b, 0), word_of(0));
        return spv_resized(t, sum, bits, true);
    }
    scalar sum = constant_of(integer_type(bits, true), 0);
    for (uint64_t i = 0; i < a.type->scalars && spv_spend(t, 1); i++) {
        scalar x = spv_resized(t, a.scalars[i], bits, a_signed);
        sum = COMPUTE(t, sum.type, "mad.lo.s#", x, spv_resized(t, spv_get(t, b, i), bits, b_signed),
                      sum);
    }
    return sum;
}

static void multiply_integers(translator *t, spirv_instruction at, spv_value a) {
    uint32_t op = spirv_op(at);
    bool saturates = op >= SpvOpSDotAccSat;
    bool a_signed = op != SpvOpUDot && op != SpvOpUDotAccSat;
    bool b_signed = op == SpvOpSDot || op == SpvOpSDotAccSat;
    scalar_type type = spv_type_of(t, spirv_word(at, 1))->number;
    unsigned bits = MAX(bits_of(type), 32);
    scalar sum = integer_dot(t, a, a_signed, spv_operand(t, at, 4), b_signed, bits);
    if (saturates)
        sum = spv_saturated_sum(t, sum, scalar_at(t, at, 5), bits_of(type), a_signed);
    spv_set(t, spv_result(t, at), 0, spv_narrowed(t, sum, type));
}

bool spv_product_instruction(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    bool is_integer = op >= SpvOpSDot && op <= SpvOpSUDotAccSat;
    if (!is_integer && op != OP_DOT_2_ADD_32 && (op < SpvOpVectorTimesMatrix || op > SpvOpDot))
        return false;
    spv_value a = spv_operand(t, at, 3);
    if (is_integer)
        multiply_integers(t, at, a);
    else if (op == OP_DOT_2_ADD_32)
        add_dot_of_halves(t, at, a);
    else if (op == SpvOpOuterProduct)
        multiply(t, at, a, a.type->scalars);
    else
        multiply(t, at, a, a.type->element->scalars);
    return true;
}
