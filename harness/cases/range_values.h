/* The hard patterns for a float input of a user's op that has a range. */
#pragma once

#include "harness/model/case.h"

/* The least and the largest value of an input's type that lie in its range. */
typedef struct {
    double low, high;
} range_ends;

/* Whether the case's pattern takes this input to the limits of its range. */
bool range_values_apply(const test_case *c, int tensor);
range_ends range_values_ends(const tensor_shape *shape);
/* `plain` is what the pattern gives an input that has no range. */
double range_values_draw(range_ends ends, op_pattern pattern, double plain, uint64_t random);
