/* The functions of GLSL.std.450 on whole vectors and matrices. */
#include "backends/sim/spirv/scalars.h"

#include <spirv/unified1/GLSL.std.450.h>

enum { LARGEST_SIDE = 4 };

static scalar part(translator *t, spv_value value, uint64_t i) {
    return spv_wide_real(t, spv_get(t, value, i));
}

static void give(translator *t, spv_value result, uint64_t i, scalar wide) {
    spv_set(t, result, i, spv_narrowed(t, wide, result.type->number));
}

static scalar times(translator *t, scalar a, scalar b) {
    return binary(t, "mul.rn.f#", a, b);
}

static scalar minus(translator *t, scalar a, scalar b) {
    return binary(t, "sub.rn.f#", a, b);
}

static scalar negated(translator *t, scalar a) {
    return COMPUTE(t, a.type, "neg.f#", a);
}

static scalar root(translator *t, scalar a) {
    return COMPUTE(t, a.type, "sqrt.rn.f#", a);
}

static scalar dot(translator *t, spv_value a, spv_value b) {
    return spv_dot(t, a, 0, 1, b, 0, a.type->scalars);
}

/* Of the rows and the columns whose bits are set. */
static scalar determinant(translator *t, spv_value matrix, unsigned rows, unsigned columns) {
    unsigned column = (unsigned)__builtin_ctz(columns), others = columns & (columns - 1);
    scalar sum = word_of(0);
    for (unsigned row = 0, terms = 0; row < LARGEST_SIDE; row++) {
        if (!(rows >> row & 1))
            continue;
        scalar term = part(t, matrix, column * matrix.type->length + row);
        if (others)
            term = times(t, term, determinant(t, matrix, rows & ~(1U << row), others));
        sum = !terms ? term : binary(t, terms % 2 ? "sub.rn.f#" : "add.rn.f#", sum, term);
        terms++;
    }
    return sum;
}

static void solve(translator *t, spv_value matrix, spv_value result, bool inverts) {
    uint64_t side = matrix.type->length;
    if (side < 2 || side > LARGEST_SIDE) {
        spv_damaged(t, "a matrix has an impossible size");
        return;
    }
    unsigned all = (1U << side) - 1;
    scalar whole = determinant(t, matrix, all, all);
    if (!inverts)
        give(t, result, 0, whole);
    for (uint64_t i = 0; inverts && i < side * side; i++) {
        scalar minor = determinant(t, matrix, all & ~(1U << i / side), all & ~(1U << i % side));
        minor = (i / side + i % side) % 2 ? negated(t, minor) : minor;
        give(t, result, i, binary(t, "div.rn.f#", minor, whole));
    }
}

static scalar distance(translator *t, spv_value a, spv_value b) {
    scalar sum = spv_real(part(t, a, 0), 0);
    for (uint64_t i = 0; i < a.type->scalars && spv_spend(t, 1); i++) {
        scalar first = part(t, a, i), gap = minus(t, first, part(t, b, i));
        sum = COMPUTE(t, gap.type, "fma.rn.f#", gap, gap, sum);
    }
    return root(t, sum);
}

static scalar cross_term(translator *t, spv_value a, spv_value b, uint64_t i) {
    scalar first = part(t, a, (i + 1) % 3);
    return times(t, first, part(t, b, (i + 2) % 3));
}

/* ratio * a - weight * b, or zeros if `is_void`. */
static void combine(translator *t, spv_value result, scalar ratio, spv_value a, scalar weight,
                    spv_value b, scalar is_void) {
    for (uint64_t i = 0; i < result.type->scalars && spv_spend(t, 1); i++) {
        scalar first = times(t, ratio, part(t, a, i));
        scalar sum = minus(t, first, times(t, weight, part(t, b, i)));
        give(t, result, i, spv_choose(t, is_void, spv_real(sum, 0), sum));
    }
}

static void refract(translator *t, spv_value ray, spv_value normal, scalar ratio,
                    spv_value result) {
    scalar cosine = dot(t, normal, ray), one = spv_real(cosine, 1);
    ratio = spv_rounded(t, spv_wide_real(t, ratio), cosine.type, "rn");
    scalar sine_squared = minus(t, one, times(t, cosine, cosine));
    scalar rest = minus(t, one, times(t, times(t, ratio, ratio), sine_squared));
    scalar weight = COMPUTE(t, cosine.type, "fma.rn.f#", ratio, cosine, root(t, rest));
    combine(t, result, ratio, ray, weight, normal, holds(t, "setp.lt.f#", rest, spv_real(rest, 0)));
}

static void compute(translator *t, uint32_t function, const spv_value *in, spv_value result) {
    spv_value a = in[0], b = in[1];
    scalar shared;
    switch (function) {
    case GLSLstd450Length: give(t, result, 0, root(t, dot(t, a, a))); break;
    case GLSLstd450Distance: give(t, result, 0, distance(t, a, b)); break;
    case GLSLstd450Cross:
        for (uint64_t i = 0; i < 3; i++) {
            shared = cross_term(t, a, b, i);
            give(t, result, i, minus(t, shared, cross_term(t, b, a, i)));
        }
        break;
    case GLSLstd450Normalize:
        shared = root(t, dot(t, a, a));
        for (uint64_t i = 0; i < result.type->scalars; i++)
            give(t, result, i, binary(t, "div.rn.f#", part(t, a, i), shared));
        break;
    case GLSLstd450FaceForward:
        shared = dot(t, in[2], b);
        shared = holds(t, "setp.lt.f#", shared, spv_real(shared, 0));
        for (uint64_t i = 0; i < result.type->scalars; i++) {
            scalar normal = part(t, a, i);
            give(t, result, i, spv_choose(t, shared, normal, negated(t, normal)));
        }
        break;
    case GLSLstd450Reflect:
        shared = dot(t, b, a);
        combine(t, result, spv_real(shared, 1), a, times(t, shared, spv_real(shared, 2)), b,
                constant_of(AS_BOOL, 0));
        break;
    case GLSLstd450Refract: refract(t, a, b, spv_get(t, in[2], 0), result); break;
    default: solve(t, a, result, function == GLSLstd450MatrixInverse); break;
    }
}

bool spv_geometric_function(translator *t, spirv_instruction at) {
    uint32_t function = spirv_word(at, 4);
    if (function != GLSLstd450Determinant && function != GLSLstd450MatrixInverse &&
        (function < GLSLstd450Length || function > GLSLstd450Refract))
        return false;
    spv_value in[3];
    for (uint32_t i = 0; i < COUNT_OF(in); i++)
        in[i] = spv_operand(t, at, 5 + i < spirv_length(at) ? 5 + i : 5);
    compute(t, function, in, spv_result(t, at));
    return true;
}
