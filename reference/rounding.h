/* What honest arithmetic loses, for the references' scales and noise. docs/ops.md has the reasons.
 */
#pragma once

#include "reference/op.h"

#define F32_ROUNDOFF 0x1p-24
#define BF16_ROUNDOFF 0x1p-8
#define F16_SMALLEST_NORMAL 0x1p-14
/* The harness allows an element no more noise than this. */
#define NOISE_CAP 0.03

#define FLOAT_DTYPES "f32, f16, bf16"

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

/* Ignores a NaN in `b`, as fmax does, but needs no call. */
static inline double larger(double a, double b) {
    return b > a ? b : a;
}

/* Whether ordinary values can overflow or underflow the dtype, as in f16. */
static inline bool has_narrow_range(const op_case *c) {
    return c->huge < 1e30;
}

static inline bool has_plain_pattern(const op_case *c) {
    return (OP_PLAIN_PATTERNS >> c->pattern & 1) != 0;
}

/* The scale of an output that is `factor` times an intermediate, which a kernel may round to the
 * dtype or flush where it underflows. */
static inline double underflow_scale(const op_case *c, double factor) {
    return c->floor * fabs(factor);
}

/* `term`, if a serial f32 sum that has reached `total` can lose all of it, else 0. Such losses
 * have one sign, so they grow with the number of terms and not with its root. */
static inline double absorbed(double term, double total) {
    return term < 2 * F32_ROUNDOFF * total ? term : 0;
}

/* The power of two that keeps an output of up to `bound` finite in the dtype. */
static inline double fitting_factor(const op_case *c, double bound) {
    double factor = 1;
    while (has_narrow_range(c) && bound * factor > c->huge)
        factor /= 2;
    return factor;
}

/* The root mean square of the case's OP_DATA inputs, rounded up; more for a heavy tail. */
static inline double pattern_magnitude(const op_case *c) {
    switch (c->pattern) {
    case PATTERN_PEAKED:
    case PATTERN_SHIFTED: return 9;
    case PATTERN_LARGE:
    case PATTERN_OUTLIERS: return 80;
    case PATTERN_HUGE: return has_narrow_range(c) ? c->huge / 1.5 : c->huge;
    default: return 1;
    }
}

static inline void stretch_multiply(const op_stretch *stretch, double factor) {
    for (int64_t i = 0; factor != 1 && i < stretch->count; i++)
        stretch->values[i] *= factor;
}

/* One term lost from a long sum of one sign drowns in the limit, unless it is a heavy one. So in
 * two plain patterns, one element of each row becomes `heavy`: the last in every other row, else
 * the first or any. */
static inline void stretch_weigh_edges(const op_case *c, const op_stretch *stretch, int64_t cols,
                                       double heavy) {
    enum { LEAST_COLS = 16 };
    if ((c->pattern != PATTERN_NORMAL && c->pattern != PATTERN_POSITIVE) || cols < LEAST_COLS)
        return;
    int64_t end = stretch->first + stretch->count;
    for (int64_t row = stretch->first / cols; row * cols < end; row++) {
        int64_t any = (int64_t)(op_mix(c->seed, (uint64_t)row) % (uint64_t)cols);
        int64_t index = row * cols + (row % 2 == 0 ? cols - 1 : row % 4 == 1 ? 0 : any);
        if (index >= stretch->first && index < end)
            stretch->values[index - stretch->first] = heavy;
    }
}

/* All of a row this short can be near 0, or near each other, by chance. */
enum { SHORT_ROW = 4 };

/* For factors that, near 0, would leave the terms of a long sum all but equal. That is the worst
 * case of a serial sum. */
static inline void stretch_keep_from_zero(const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++)
        if (stretch->values[i] != 0)
            stretch->values[i] += stretch->values[i] < 0 ? -0.5 : 0.5;
}
