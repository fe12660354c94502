/* Arithmetic and comparisons in f32 and f64. What PTX only approximates is computed well. */
#include "backends/sim/arithmetic/lanes.h"

#include <float.h>
#include <tgmath.h>
#undef I

static double library_function(math_function function, double a, double b) {
    switch (function) {
#define X(name)                                                                                    \
    case MATH_##name: return (name)(a);
        EACH_UNARY_MATH(X)
#undef X
#define X(name)                                                                                    \
    case MATH_##name: return (name)(a, b);
        EACH_BINARY_MATH(X)
#undef X
    }
    return NAN;
}

static float library_function_f32(math_function function, float a, float b) {
    return function == MATH_nextafter ? nextafterf(a, b) : (float)library_function(function, a, b);
}

/* Within 0.501 last digits, like the C library's. It has no call and no branch, and so becomes
 * vector code: most kernels that are not all products spend much of their time here. */
static inline float power_of_two(float exponent, double factor) {
    const double rounder = 0x1.8p52; /* adding it leaves a whole number in the last bits */
    float bounded = exponent > 200 ? 200 : exponent < -200 ? -200 : exponent;
    double x = bounded * factor, whole = x + rounder, t = (x - (whole - rounder)) * M_LN2;
    double t2 = t * t, t4 = t2 * t2;
    double low = (1 + t) + t2 * (1. / 2 + t * (1. / 6));
    double middle = (1. / 24 + t * (1. / 120)) + t2 * (1. / 720 + t * (1. / 5040));
    double series = low + t4 * (middle + t4 * (1. / 40320 + t * (1. / 362880)));
    return (float)(series * double_of_bits((bits_of_double(whole) + 1023) << 52));
}

/* It multiplies by the reciprocal, which is flushed where that is subnormal. */
static inline float quick_quotient(float a, float b) {
    return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b;
}

/* A card flushes what would be below the least normal number if there were no subnormal ones, also
 * where these make it round up to that. Twice the result has the digits to tell. */
static inline float unless_tiny(float result, float twice) {
    return fabsf(twice) < 2 * FLT_MIN ? copysignf(0, result) : result;
}

/* clang-format off */
#define RESULT_f32(result, twice) (result)
#define RESULT_f64(result, twice) (result)
#define RESULT_ftz(result, twice) unless_tiny(result, twice)

/* With equal values, the sign bits tell 0 from -0. */
#define LESSER(a, b) (isnan(b) || (a) < (b) || ((a) == (b) && copysign((__typeof__(a))1, a) < 0) ? (a) : (b))
#define GREATER(a, b) (isnan(b) || (a) > (b) || ((a) == (b) && copysign((__typeof__(a))1, a) > 0) ? (a) : (b))

#define OF_TYPE(X, T, LEAST_NORMAL) \
    X(add_##T, WHOLE, 0, T, T, T, no, no, a + b) \
    X(sub_##T, WHOLE, 0, T, T, T, no, no, a - b) \
    X(mul_##T, WHOLE, 0, T, T, T, no, no, RESULT_##T(a * b, 2 * a * b)) \
    X(fma_##T, WHOLE, 0, T, T, T, T, no, RESULT_##T(fma(a, b, c), fma(2 * a, b, 2 * c))) \
    X(div_##T, WHOLE, 0, T, T, T, no, no, RESULT_##T(a / b, 2 * a / b)) \
    X(rcp_##T, WHOLE, 0, T, T, no, no, no, 1 / a) \
    X(sqrt_##T, WHOLE, 0, T, T, no, no, no, sqrt(a)) \
    X(rsqrt_##T, WHOLE, 0, T, T, no, no, no, 1 / sqrt((double)a)) \
    X(neg_##T, WHOLE, 0, T, T, no, no, no, -a) \
    X(abs_##T, WHOLE, 0, T, T, no, no, no, fabs(a)) \
    X(min_##T, WHOLE, 0, T, T, T, no, no, LESSER(a, b)) \
    X(max_##T, WHOLE, 0, T, T, T, no, no, GREATER(a, b)) \
    X(min_nan_##T, WHOLE, 0, T, T, T, no, no, isunordered(a, b) ? NAN : LESSER(a, b)) \
    X(max_nan_##T, WHOLE, 0, T, T, T, no, no, isunordered(a, b) ? NAN : GREATER(a, b)) \
    X(same_##T, WHOLE, 0, T, T, no, no, no, a) \
    X(saturate_##T, WHOLE, 0, T, T, no, no, no, a > 1 ? 1 : a > 0 ? a : 0) \
    X(rni_##T, WHOLE, 0, T, T, no, no, no, rint(a)) \
    X(rzi_##T, WHOLE, 0, T, T, no, no, no, trunc(a)) \
    X(rmi_##T, WHOLE, 0, T, T, no, no, no, floor(a)) \
    X(rpi_##T, WHOLE, 0, T, T, no, no, no, ceil(a)) \
    X(eq_##T, WHOLE, 0, pred, T, T, no, no, a == b) \
    X(ne_##T, WHOLE, 0, pred, T, T, no, no, (a < b) | (a > b)) \
    X(lt_##T, WHOLE, 0, pred, T, T, no, no, a < b) \
    X(le_##T, WHOLE, 0, pred, T, T, no, no, a <= b) \
    X(equ_##T, WHOLE, 0, pred, T, T, no, no, !((a < b) | (a > b))) \
    X(neu_##T, WHOLE, 0, pred, T, T, no, no, a != b) \
    X(ltu_##T, WHOLE, 0, pred, T, T, no, no, !(a >= b)) \
    X(leu_##T, WHOLE, 0, pred, T, T, no, no, !(a > b)) \
    X(num_##T, WHOLE, 0, pred, T, T, no, no, !isunordered(a, b)) \
    X(nan_##T, WHOLE, 0, pred, T, T, no, no, isunordered(a, b)) \
    X(is_finite_##T, WHOLE, 0, pred, T, no, no, no, fabs(a) < INFINITY) \
    X(is_infinite_##T, WHOLE, 0, pred, T, no, no, no, fabs(a) == INFINITY) \
    X(is_number_##T, WHOLE, 0, pred, T, no, no, no, !isnan(a)) \
    X(is_notanumber_##T, WHOLE, 0, pred, T, no, no, no, isnan(a)) \
    X(is_normal_##T, WHOLE, 0, pred, T, no, no, no, isnormal(a) || a == 0) \
    X(is_subnormal_##T, WHOLE, 0, pred, T, no, no, no, a != 0 && fabs(a) < (LEAST_NORMAL))

#define APPROXIMATE(X, T) \
    X(div_approx_##T, WHOLE, 0, T, T, T, no, no, quick_quotient(a, b)) \
    X(ex2_##T, WHOLE, 0, T, T, no, no, no, power_of_two(a, 1)) \
    X(lg2_##T, WHOLE, 0, T, T, no, no, no, IF_ACTIVE(log2f(a))) \
    X(sin_##T, WHOLE, 0, T, T, no, no, no, IF_ACTIVE(sinf(a))) \
    X(cos_##T, WHOLE, 0, T, T, no, no, no, IF_ACTIVE(cosf(a))) \
    X(tanh_##T, WHOLE, 0, T, T, no, no, no, IF_ACTIVE(tanhf(a)))

#define EACH_OPERATION(X) \
    OF_TYPE(X, f32, FLT_MIN) OF_TYPE(X, ftz, FLT_MIN) OF_TYPE(X, f64, DBL_MIN) \
    APPROXIMATE(X, f32) APPROXIMATE(X, ftz) \
    X(ftz_of_f64, WHOLE, 0, ftz, f64, no, no, no, unless_tiny((float)a, (float)(2 * a))) \
    X(copysign_f32, WHOLE, 0, u32, u32, u32, no, no, (a & 1U << 31) | b << 1 >> 1) \
    X(copysign_f64, WHOLE, 0, u64, u64, u64, no, no, (a & (uint64_t)1 << 63) | b << 1 >> 1) \
    X(upper_word_f64, WHOLE, 0, f64, u64, no, no, no, \
      double_of_bits(a >> 52 & 0x7ff ? a >> 32 << 32 : a >> 63 << 63)) \
    X(exp_f32, WHOLE, 0, f32, f32, no, no, no, power_of_two(a, M_LOG2E)) \
    X(math_f32, WHOLE, 0, f32, f32, f32, no, no, IF_ACTIVE(library_function_f32(self.operation, a, b))) \
    X(math_f64, WHOLE, 0, f64, f64, f64, no, no, IF_ACTIVE(library_function(self.operation, a, b)))

EACH_OPERATION(DEFINE_OPERATION)
const lanewise_operation TABLE(REAL_OPERATIONS)[] = {EACH_OPERATION(LIST_OPERATION) {0}};
/* clang-format on */
