#include "harness/judge/coarse.h"

static bool is_stored_as(dtype type, double value, double actual) {
    double rounded = dtype_round(type, value);
    return rounded == actual || (isnan(rounded) && isnan(actual));
}

/* From a finite `actual` to the type's next value on the side of `value`; INFINITY at its ends. */
static double step_towards(dtype type, double actual, double value) {
    double size = fabs(actual);
    bool outwards = actual == 0 || (value > actual) == (actual > 0);
    uint8_t bits = 0;
    dtype_store(type, &bits, 0, 1, &size);
    if (outwards ? size == dtype_largest(type) : bits == 0)
        return INFINITY;
    return fabs(dtype_decode(&DTYPES[type], outwards ? bits + 1U : bits - 1U) - size);
}

double coarse_distance(dtype type, const tolerance *limits, double limit, double value,
                       double actual) {
    if (is_stored_as(type, value, actual))
        return 0;
    if (isnan(value))
        return dtype_has_nan(type) ? INFINITY : 0;
    if (!isfinite(actual))
        return is_stored_as(type, value * (1 + limit), actual) ? 0 : INFINITY;
    double step = step_towards(type, actual, value), distance = fabs(value - actual);
    if (isinf(step) || (limits->truncates && distance < step))
        return 0;
    if (limits->exact)
        return distance;
    return MAX(distance - (limits->truncates ? step : step / 2), 0);
}

bool coarse_is_neighbour(dtype type, double value, double actual) {
    return isfinite(actual) && fabs(value - actual) < step_towards(type, actual, value);
}
