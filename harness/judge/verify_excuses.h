/* A user's `verify` may have no sound answer on a pattern that nobody asked for. */
#pragma once

#include "harness/judge/verify_call.h"

/* Like answer_verify, but accepts the rows that are spoilt in some output of the reference. */
bool verify_fit_rows(const answer *a, tl_error *err);
/* Whether the answer's rejection may be `verify`'s own fault. This overwrites the answer. */
bool rejection_is_unfair(const answer *a);
