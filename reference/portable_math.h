/* exp and log from the operations that IEEE 754 defines exactly, for inputs that must be the same
 * bits on every machine. Both are good to about 1e-14. */
#pragma once

#include <math.h>

#define LN_2 0.6931471805599453

/* Of at most 0. */
static inline double portable_exp(double x) {
    if (!(x > -700))
        return isnan(x) ? x : 0;
    double halvings = floor(x / LN_2 + 0.5), rest = x - halvings * LN_2, series = 0;
    static const double FACTORS[] = {1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320,
                                     1. / 5040,     1. / 720,     1. / 120,    1. / 24,
                                     1. / 6,        1. / 2,       1,           1};
    for (unsigned i = 0; i < sizeof(FACTORS) / sizeof(*FACTORS); i++)
        series = series * rest + FACTORS[i];
    return ldexp(series, (int)halvings);
}

/* Of at least 1, by the series of atanh. */
static inline double portable_log(double x) {
    int doublings = 0;
    double fraction = frexp(x, &doublings), ratio = (fraction - 1) / (fraction + 1), series = 0;
    for (int term = 33; term > 0; term -= 2)
        series = series * ratio * ratio + 1.0 / term;
    return doublings * LN_2 + 2 * ratio * series;
}

/* Its error is an absolute one. */
static inline double portable_tanh(double x) {
    double falling = portable_exp(-2 * fabs(x));
    return copysign((1 - falling) / (1 + falling), x);
}
