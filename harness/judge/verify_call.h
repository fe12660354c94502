/* One call of an op's `verify`, in C or in Python. */
#pragma once

#include "harness/judge/expected.h"

typedef struct {
    const expected *reference;
    /* Indexed like the case's tensors, and set for every output. */
    double *values[MAX_TENSORS];
    bool *right[MAX_TENSORS];
    const uint64_t *bits[MAX_TENSORS]; /* the kernel's 64-bit integers; else NULL */
} answer;

/* All zeros. */
answer answer_new(const expected *reference);
void answer_free(answer *a);
/* Sets `right` for the verified outputs. Unless `quiet`, Python prints its traceback. */
bool answer_verify(const answer *a, bool quiet, tl_error *err);
