/* Whether an output's errors lean one way. A result that is cut off stays within any limit that
 * rounding needs, but its errors add up over a model's layers where rounding's cancel. */
#pragma once

#include "harness/judge/compare.h"

/* Looks at a sample of a half-type output whose elements are all within their limits. */
output_bias bias_find(const output_view *out, const precision *declared);
/* For each direction, how many cases running had every element cut off so. Starts as {0}. */
typedef struct {
    int cases[BIAS_PLACES][BIAS_DIRECTIONS];
} bias_streak;

/* Adds a case that has passed. True, with the reason in `out`, once chance cannot explain them. */
bool bias_streak_add(bias_streak *streak, const output_bias *found, text *out);
/* Appends what was found, as the reason of a failure. */
void bias_describe(const output_bias *found, const char *tensor_name, dtype type, text *out);
