/* The operations in which each lane computes one result from its own sources. */
#pragma once

#include "backends/sim/program/instruction.h"

typedef struct {
    const char *name; /* such as "add_32" or "fma_f32"; NULL ends a table */
    lanewise_function *compute;
    spread_rule spread;
    uint8_t steering;
    uint8_t result_rows, source_rows[MOST_LANEWISE_SOURCES];
} lanewise_operation;

/* NULL if there is none. It is the one for the best instruction set that this processor has. */
const lanewise_operation *lanewise_operation_named(const char *name);

/* An instruction's `flags`, for the operations that look at them. */
enum {
    FLAG_FLUSHES = 1,      /* subnormal numbers count as 0 */
    FLAG_SATURATES = 2,    /* to the type's range, or for a real to [0, 1] */
    FLAG_RECTIFIES = 4,    /* what is negative becomes 0 */
    FLAG_STAYS_FINITE = 8, /* what is too large becomes the largest number */
    FLAG_KEEPS_NAN = 16,   /* in min and max */
    FLAG_ADDS_UP = 32,     /* the parts of a packed result are added to the last source */
};

/* The `operation` of "half" and "packed". */
typedef enum {
    DO_ADD,
    DO_SUB,
    DO_MUL,
    DO_FMA,
    DO_MIN,
    DO_MAX,
    DO_NEG,
    DO_ABS,
    DO_EX2,
    DO_TANH,
    DO_AVERAGE,
    DO_DISTANCE,
    DO_EQUAL,
    DO_UNEQUAL,
    DO_LESS,
    DO_AT_MOST,
    DO_GREATER,
    DO_AT_LEAST,
} small_operation;

/* The `operation` of "math_f32" and "math_f64": X(name), of one number and then of two. */
/* clang-format off */
#define EACH_UNARY_MATH(X) \
    X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(logb) X(sqrt) X(cbrt) \
    X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) \
    X(atanh) X(erf) X(erfc) X(lgamma) X(tgamma) X(round) X(rint) X(trunc) X(floor) X(ceil) X(fabs)
#define EACH_BINARY_MATH(X) \
    X(pow) X(fmod) X(remainder) X(atan2) X(hypot) X(fdim) X(fmin) X(fmax) X(copysign) X(nextafter)
/* clang-format on */

typedef enum {
#define X(name) MATH_##name,
    EACH_UNARY_MATH(X) EACH_BINARY_MATH(X)
#undef X
} math_function;
