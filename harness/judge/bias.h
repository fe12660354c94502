/* Whether an output's errors lean one way. A result that is cut off stays within any limit that
 * rounding needs, but its errors add up over a model's layers where rounding's cancel. */
#pragma once

#include "harness/judge/compare.h"

/* Looks at a sample of a half-type output whose elements are all within their limits. */
output_bias bias_find(const output_view *out, const precision *declared);
/* Appends what was found, as the reason of a failure. */
void bias_describe(const output_bias *found, const char *tensor_name, dtype type, text *out);
