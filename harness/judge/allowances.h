/* Errors of honest f32 arithmetic that the default scale does not cover: terms that cancel inside
 * the reference, long sums, and the tails of functions that saturate. */
#pragma once

#include "harness/judge/study.h"

/* Raises the scales, whose slopes and noise must have been measured. If it `stays_near`, the
 * reference is called no more. */
void allowances_add(study *s, bool stays_near);
