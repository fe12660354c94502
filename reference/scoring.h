/* From one query's dot products to its probabilities, for every kind of attention. */
#pragma once

#include "reference/probabilities.h"

#define ATTENTION_PATTERNS                                                                         \
    (OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(OUTLIERS) | OP_PATTERN(SHIFTED) |         \
     OP_PATTERN(LARGE) | OP_PATTERN(ZEROS))
#define ATTENTION_TOLERANCES                                                                       \
    .tolerance = {0.9999, 1e-5}, .roundoffs = 4, .factor_roundoffs = 2, .has_noise = true,         \
    .inexact = true

/* Options that the attention ops share. `width` is the expression for the channels of a key. */
#define SCALE_OPTION(width)                                                                        \
    {                                                                                              \
        "scale", OP_REAL_OPTION, "1 / sqrt(" width ")",                                            \
            .trials = "scale = 0.6 / sqrt(" width "); scale = 1.5 / sqrt(" width ")",              \
            .extra = true                                                                          \
    }
#define WINDOW_OPTION                                                                              \
    { "window", OP_OPTION, "0", .trials = "window = 3; window = 16; window = 77", .extra = true }
#define SOFTCAP_OPTION                                                                             \
    { "softcap", OP_REAL_OPTION, "0.0", .trials = "softcap = 2.0; softcap = 50.0", .extra = true }
#define SINKS_OPTION                                                                               \
    { "has_sinks", OP_OPTION, "0", .trials = "has_sinks = 1", .extra = true }
#define BASE2_OPTION                                                                               \
    { "base2", OP_OPTION, "0", .trials = "base2 = 1", .extra = true }
#define SINKS_INPUT                                                                                \
    { "sinks", "heads * has_sinks", OP_WEIGHT, "f32", .extra = true }
#define SINKS_RANGE                                                                                \
    { "sinks", "-3", "6" }

typedef struct {
    int64_t dim;
    double factor, softcap; /* a cap of 0 is none */
    double lse_unit;        /* the natural logarithm of the log-sum-exp's base */
} scoring;

static inline double lse_unit(int64_t base2) {
    return base2 ? 0.6931471805599453 : 1;
}

typedef struct {
    double noise; /* of the outputs */
    double lse;   /* in the scoring's base */
} weighing;

/* Caps the scores, and returns the error that tanh adds to one. It may be formed as a difference
 * from 1, and kernels for half types use the card's own, which has 11 bits. */
static inline double cap_scores(const op_case *c, double cap, double *scores, int64_t count) {
    double largest = 0;
    for (int64_t j = 0; j < count; j++) {
        scores[j] = cap * tanh(scores[j] / cap);
        largest = larger(largest, fabs(scores[j]));
    }
    return 8 * F32_ROUNDOFF * cap + (c->roundoff > F32_ROUNDOFF ? 0x1p-11 * largest : 0);
}

/* The size of the cap's slope, 1 - tanh^2, for a limit of `limit`. It cancels far beyond the cap,
 * and then has twice the error of tanh. */
static inline double cap_slope_size(const op_case *c, double slope, double limit) {
    return slope + (1 - slope) * (c->roundoff > F32_ROUNDOFF ? 0x1p-10 : 16 * F32_ROUNDOFF) / limit;
}

/* Turns `count` dot products, whose terms have the summed `squares`, into probabilities. A score's
 * rounding, which grows with its terms, becomes a relative error of its weight. `sink` is -inf, or
 * a further score without a value, for which `scores` must have room. */
static inline weighing weigh_keys(const op_case *c, const scoring *s, double sink, double *scores,
                                  const double *squares, int64_t count) {
    double largest_square = 0;
    for (int64_t j = 0; j < count; j++) {
        largest_square = larger(largest_square, larger(squares[j], scores[j] * scores[j]));
        scores[j] *= s->factor;
    }
    double noise =
        F32_ROUNDOFF * (12 + 4 * sqrt((double)s->dim)) * sqrt(largest_square) * fabs(s->factor);
    if (s->softcap > 0)
        noise += cap_scores(c, s->softcap, scores, count);
    if (sink != -INFINITY)
        scores[count++] = sink;
    double top = row_maximum(scores, count);
    noise += row_to_probabilities(c, scores, count, top);
    double lse = count ? top - log(row_maximum(scores, count)) : -INFINITY;
    return (weighing){noise, lse / s->lse_unit};
}

/* A relative error of the weights is an absolute one of their logarithm. */
static inline void put_lse(const scoring *s, weighing w, const op_output *lse, int64_t index) {
    lse->value[index] = w.lse;
    lse->scale[index] = isfinite(w.lse) ? larger(1, fabs(w.lse)) : 1;
    lse->noise[index] = w.noise / s->lse_unit / lse->scale[index];
}

/* A probability that is subnormal in the dtype rounds as the smallest normal does, or is lost
 * whole. This is the square of a probability that would have such an error, or 0 for the others. */
static inline double subnormal_square(const op_case *c, double weight) {
    double size = weight / c->roundoff;
    size = size < c->floor ? size : c->floor;
    return weight < c->floor ? size * size : 0;
}

/* For PATTERN_SHIFTED, on queries or keys: one channel is the same in every key, and moves all
 * scores of a query by -200 or +200. */
static inline void shift_scores(const op_case *c, const op_stretch *stretch, int64_t dim,
                                bool of_queries) {
    int64_t channel = (int64_t)(op_mix(c->seed, 0) % (uint64_t)dim);
    double size = sqrt(200 * sqrt((double)dim));
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t index = stretch->first + i;
        bool down = of_queries && ((uint64_t)(index / dim) + c->seed) % 2;
        stretch->values[i] =
            index % dim != channel ? op_normal(stretch->random[i]) : (down ? -size : size);
    }
}

/* For PATTERN_LARGE: each of the first channels is large in one key, and a query that is large
 * there too gives that key a score of about 400. */
enum { LEADERS = 3, LEADING_QUERY = 120 };

static inline double leading_key(int64_t dim) {
    return 400 * sqrt((double)dim) / LEADING_QUERY;
}
