/* How far an output may be from the reference. See docs/ops.md for the reasons. */
#pragma once

#include "harness/judge/expected.h"
#include "harness/model/kernel.h"

typedef struct {
    bool exact;    /* the output must be the reference, rounded to its type */
    double table;  /* the op's limit, or a suite's */
    double honest; /* what rounding and summing cost a right kernel */
    double noise_gain, noise_cap;
    double floor;       /* of the scale */
    double correlation; /* at least */
} tolerance;

/* For output `tensor` of the case. `declared` is the kernel's lower precision, or NULL. */
tolerance tolerance_for(const test_case *c, int tensor, const precision *declared);
/* Whether a wrong value for this pattern is only a warning without --strict. */
bool pattern_is_advisory(const test_case *c, const precision *declared);

static inline double tolerance_honest(const tolerance *t, const expected_tensor *e, int64_t index) {
    double noise = e->noise ? e->noise[index] * t->noise_gain : 0;
    return t->honest + MIN(noise, t->noise_cap);
}

static inline double tolerance_limit(const tolerance *t, const expected_tensor *e, int64_t index) {
    double honest = tolerance_honest(t, e, index);
    return MAX(t->table, honest);
}

static inline double tolerance_scale(const tolerance *t, const expected_tensor *e, int64_t index) {
    double scale = expected_scale(e, index);
    return scale > t->floor ? scale : t->floor;
}
