/* Judging a float of 8 bits or fewer. One step of such a type is 6% or more, so a limit that
 * allowed for its rounding would allow for nearly anything. The rounding is taken out instead. */
#pragma once

#include "harness/model/tolerance.h"

/* How far `value` is from the nearest number that may be stored as `actual`: 0 if it is one, and
 * INFINITY if there is none. Beyond the type's range, both saturating and overflowing are right.
 * `limit` is the relative error that the arithmetic may have. */
double coarse_distance(dtype type, const tolerance *limits, double limit, double value,
                       double actual);
/* Whether `actual` is one of the two values of the type between which `value` lies. */
bool coarse_is_neighbour(dtype type, double value, double actual);
