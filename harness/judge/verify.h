/* Outputs that an op's `verify` judges, because their right answers are many or random. */
#pragma once

#include "harness/judge/compare.h"

/* Judges the verified outputs, of which the reference must have some. If `proves`, an answer that
 * passes is spoilt and judged again, and is too weak unless that one is rejected. An error is the
 * op's, and never the kernel's. */
bool verify_outputs(const expected *reference, const void *outputs, bool proves, comparison *found,
                    tl_error *err);
