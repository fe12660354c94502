/* One call of an op's `verify`, in C or in Python. */
#pragma once

#include "harness/judge/expected.h"

typedef struct {
    const expected *reference;
    /* Indexed like the case's tensors, and set for every output. */
    double *values[MAX_TENSORS];
    bool *right[MAX_TENSORS];
    const uint64_t *bits[MAX_TENSORS]; /* the kernel's 64-bit integers; else NULL */
    bool refuses_nans;                 /* it is an error if a user's `verify` comes upon a NaN */
} answer;

/* All zeros. */
answer answer_new(const expected *reference);
void answer_free(answer *a);
/* Takes the reference's answer as the types would hold it, and zeros where it gives none. */
void answer_load_reference(const answer *a);
/* The first output with a rejected element, or -1. Integers come first, having the fewest excuses.
 */
int answer_first_rejected(const answer *a);
/* Whether any element of this output is. */
bool answer_is_rejected(const answer *a, int tensor);
/* Sets `right` for the verified outputs. Unless `quiet`, Python prints its traceback. */
bool answer_verify(const answer *a, bool quiet, tl_error *err);
