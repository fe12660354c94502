/* Asking `verify` whether the elements that it has rejected have a right answer at all. */
#pragma once

#include "harness/judge/verify_call.h"

/* Whether a 0 is right in the place of some of them. */
bool verify_wants_zero(const answer *a);
/* Whether those of this float tensor, which has overflowed or saturated, should have another value
 * that its type holds. False also if none was found. */
bool verify_wants_held_value(const answer *a, int tensor);
