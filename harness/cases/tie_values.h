/* The pattern `ties`: values at which a comparison, a cast or a rounding changes its answer. */
#pragma once

#include "harness/model/case.h"

/* An element of a float input, within its range if it has one. `case_key` decides how large the
 * case's values get. */
double tie_value_draw(const test_case *c, int tensor, uint64_t case_key, uint64_t random);
/* Whether a value is one of those that lie a step of f32 beside a round one. */
bool tie_value_is_neighbour(double value);
