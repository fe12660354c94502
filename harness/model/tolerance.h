/* How far an output may be from the reference. See docs/ops.md for the reasons. */
#pragma once

#include "harness/model/kernel.h"

typedef struct {
    bool exact;      /* the output must be the reference, rounded to its type */
    bool is_coarse;  /* the error is what remains beyond that rounding: see judge/coarse.h */
    bool truncates;  /* that rounding may go either way */
    dtype rounds_to; /* the float whose rounding `honest` allows for */
    double table;    /* the op's limit, or a suite's */
    double honest;   /* what rounding and summing cost a right kernel */
    double noise_gain, noise_cap;
    double floor;       /* of the scale */
    double correlation; /* at least */
} tolerance;

/* The float whose rounding an output's limit allows for. An output is only as fine as the
 * arithmetic, and a coarse one is judged before its rounding. */
dtype tolerance_rounding_type(const test_case *c, int tensor);
/* For output `tensor` of the case. `declared` is the kernel's lower precision, or NULL. */
tolerance tolerance_for(const test_case *c, int tensor, const precision *declared);
/* Whether a wrong value for this pattern is only a warning without --strict. */
bool pattern_is_advisory(const test_case *c, const precision *declared);
