/* Keeping the number of compiles down where shapes feed macros or group sizes. */
#pragma once

#include "harness/cases/repair.h"

/* Picks at most `most` builds, spread over the sizes and options of `cases`, and moves every
 * other case onto one of them. `wanted` gets how many the cases needed before. An error is a
 * fault of the header. */
bool builds_limit(repairer *r, case_list *cases, size_t most, double budget, size_t *wanted,
                  tl_error *err);
