/* What is learnt about a user's reference on one case, by running it on inputs that are changed a
 * little. The reference is a black box, so this is the same for Python and for C. */
#pragma once

#include "harness/cases/nudge.h"
#include "harness/judge/expected.h"
#include "harness/load/python_op.h"

/* A nudge this small crosses no threshold that the inputs are not exactly on, and yet moves a
 * result by far more than f64's rounding does. */
#define STUDY_STEP 0x1p-34

/* Every array has an entry for each element of the output. */
typedef struct {
    int64_t count;
    dtype dtype;
    bool is_float;
    double roundoff; /* of the arithmetic that it is computed in: f32's, or f64's */
    double limit;    /* the op's, for a kernel that declares no precision; 0 if it is exact */
    const double *value;
    double *run;   /* from the latest call */
    double *slope; /* its movement over the relative size of the nudge */
    double *noise; /* the reference's own rounding error, over that of a single rounding of 1 */
    double *jolt;  /* its largest movement under a nudge of STUDY_STEP */
    double *scale;
    double *least, *most; /* the answers that are as right as `value` */
    unsigned char *jumps; /* a jump_kind */
    bool *shaky, *may_be_nan;
} studied_output;

typedef struct {
    const expected *base;
    const test_case *c;
    unsigned outputs; /* those that are compared with the reference */
    unsigned inputs;  /* those that are nudged */
    uint64_t draws;
    studied_output of[MAX_TENSORS];
} study;

/* `into` has the arrays that are to last: least, most, and the marks. */
study study_new(const expected *base, const expected *into);
void study_free(study *s);

/* A key for nudges that differs from the earlier ones. */
uint64_t study_key(study *s);
/* Fills each output's `run`. `change` may be NULL. */
bool study_run(study *s, const nudge *change, tl_error *err);
/* The same for inputs that the reference need not be able to take: an error is only false. */
bool study_try(study *s, const nudge *change, python_precision given_as);

/* Whether a Python reference compares a NaN on the case's own inputs, or cannot be watched. */
bool study_compares_nans(study *s);

/* Makes `answer` a right one for that element. */
static inline void study_admit(const studied_output *o, int64_t at, double answer) {
    o->least[at] = answer < o->least[at] ? answer : o->least[at];
    o->most[at] = answer > o->most[at] ? answer : o->most[at];
}

/* Raises an element's scale until its limit allows for `error`. */
static inline void study_allow(const studied_output *o, int64_t at, double error) {
    if (o->limit > 0 && error > o->limit * o->scale[at] && error < INFINITY)
        o->scale[at] = error / o->limit;
}
