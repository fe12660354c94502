/* Judging every element of an output against the reference. */
#pragma once

#include "harness/judge/limits.h"

/* One output as a kernel left it. */
typedef struct {
    const expected *reference;
    int tensor;
    dtype dtype;
    int64_t count;
    const void *actual;
    tolerance limits;
} output_view;

/* BIAS_IN is towards 0. */
typedef enum { BIAS_NONE, BIAS_IN, BIAS_OUT, BIAS_DOWN, BIAS_UP, BIAS_DIRECTIONS } bias_direction;

/* A bit for each direction: an element was cut off so, where rounding would have gone the other
 * way; an element was not. They let elements too few to judge be judged over many cases. */
typedef struct {
    unsigned cut, uncut;
} bias_signs;

typedef enum { IN_ALL, IN_TAILS, BIAS_PLACES } bias_place;

/* Errors that lean one way. */
typedef struct {
    bias_direction direction;
    bool is_cut;       /* nearly every element is its value's neighbour in that direction */
    double steps;      /* the mean distance from the rounded value, in units of the last place */
    double mean_error; /* relative, and positive away from 0 */
    int64_t elements;  /* that were looked at */
    bias_signs signs[BIAS_PLACES];
} output_bias;

typedef struct {
    int tensor;
    int64_t lost;  /* elements that had to keep their bits, and did not; `worst` is the first */
    int64_t wrong; /* elements at or over their limit */
    int64_t worst; /* the one furthest over it */
    /* Of the worst element if any is wrong; else the largest error and the largest limit. */
    double error, limit;
    double correlation; /* NAN where it is undefined */
    double least_correlation;
    bool uncorrelated; /* too low, where the spread is wide enough to tell */
    bool too_weak;     /* an output 5% too large would have passed */
    bool all_nan;      /* of a user's op on plain inputs, which makes it too weak as well */
    output_bias bias;  /* looked for only where all else passes */
    int look;          /* for a user's op: 1 + the own_look whose limits these are, or 0 */
    bool is_unfair;    /* the op itself goes wrong on this pattern, so a failure only warns */
    /* Of an output that `verify` judges. There `worst` is the first rejected element, or -1. */
    bool is_verified, accepts_zeros;
    char rejection[400];
} comparison;

/* `outputs` is laid out as the case's tensors say. */
output_view output_view_of(const expected *reference, int tensor, const void *outputs,
                           const precision *declared);
/* The relative error of `actual` as element `index`: INFINITY for a NaN or an infinity that the
 * reference does not have, or the reverse. Never NaN. */
double output_error(const output_view *out, int64_t index, double actual);
bool output_is_wrong(const output_view *out, int64_t index, double error);

/* Of the case's outputs that are not verified, the one that does worst. */
comparison compare_outputs(const expected *reference, const void *outputs,
                           const precision *declared);

static inline bool comparison_passes(const comparison *c) {
    return !c->lost && !c->wrong && !c->uncorrelated && !c->bias.direction;
}
