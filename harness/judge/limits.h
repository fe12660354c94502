/* A tolerance at one element of the expected output. */
#pragma once

#include "harness/judge/expected.h"
#include "harness/model/tolerance.h"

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
