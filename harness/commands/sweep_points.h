/* From a request whose parameters hold lists and ranges to requests with one value for each. */
#pragma once

#include "harness/commands/request.h"

typedef struct {
    case_request cases;
    const char *name; /* "n=1024": what sets it apart; "" if it is the only point */
} sweep_point;

typedef ARRAY(sweep_point) sweep_points;

/* Every combination, with the last parameter changing fastest; so there is at least one. A value
 * that names other parameters, as in k=2*m, is worked out for each. An error is bad usage. */
bool sweep_points_of(arena *pool, const case_request *wanted, sweep_points *out, tl_error *err);
/* Says in the error at which point it arose, if there are several. Returns false. */
bool sweep_point_blame(const sweep_point *point, tl_error *err);
