/* Patterns are made for floats of a wide range. This suits them to the types that have few values.
 */
#pragma once

#include "harness/model/case.h"

/* Whether the drawn values of an input need the two functions below. */
bool narrow_values_apply(const test_case *c, int input);
/* Spreads a pattern's values over those of the type. `random` is what each was made from. */
void narrow_values_spread(dtype type, op_pattern pattern, const op_stretch *stretch);
/* Replaces what the type would turn into NaN or an infinity with the end of its range. */
void narrow_values_saturate(dtype type, const op_stretch *stretch);
