/* The limits of a user's op. They start as strict as they can be, with every error measured against
 * the value itself, or against the op's own scale. Finding out what more honest arithmetic may cost
 * takes many calls of the reference, so it is done only for an output that needs it. */
#pragma once

#include "harness/judge/expected.h"

typedef enum {
    LOOK_BRIEF, /* a rough scale, in about 5 calls */
    LOOK_CLOSE, /* all that can be learnt, in about 60 */
    LOOK_COUNT
} own_look;

/* `out` has the values of `base`, which must outlive it, with wider limits. It is to be freed after
 * an error too. The error is ERROR_UNSTEADY if the reference differs from call to call. */
bool own_limits_find(const expected *base, own_look look, expected *out, tl_error *err);
