/* On the patterns `inf` and `nan`, languages differ in what max, min, comparisons and casts make of
 * a NaN, so even a finite reference need not be the only right answer. */
#pragma once

#include "harness/judge/study.h"

/* Whether the case has one of those patterns without having asked for it. */
bool non_finite_is_tentative(const test_case *c);
/* Marks every output as shaky, but for two kinds. One detects such inputs: all finite values in
 * their place give the same output, and it is another. On `inf`, the other belongs to a reference
 * that is finite throughout, and the limit of what large finite inputs give.
 *
 * On `masked_rows` it marks them all, and gives true, if a comparison may have dropped a NaN. */
bool non_finite_study(study *s);
