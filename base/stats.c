#include "base/stats.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void stats_sort(double *values, size_t count) {
    qsort(values, count, sizeof(double), ascending);
}

double stats_z_for(double risk) {
    double low = 0, high = 10;
    while (high - low > 1e-6)
        *(erfc((low + high) / 2 / M_SQRT2) > risk ? &low : &high) = (low + high) / 2;
    return high;
}

double stats_t_for(double risk, double freedom) {
    double z = stats_z_for(risk);
    return sqrt(freedom * expm1(z * z * (freedom - 1.5) / pow(freedom - 1, 2)));
}

static double quantile(const double *sorted, size_t count, double fraction) {
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place, above = MIN(below + 1, count - 1);
    return sorted[below] + (sorted[above] - sorted[below]) * (place - (double)below);
}

/* The last rank below which the median lies with a chance of at most 2.5%. */
static size_t interval_rank(size_t count) {
    double log_term = -(double)count * M_LN2, tail = exp(log_term);
    for (size_t rank = 0;; rank++) {
        log_term += log((double)(count - rank) / (double)(rank + 1));
        tail += exp(log_term);
        if (tail > 0.025)
            return rank;
    }
}

sample_summary stats_summarise(const double *samples, size_t count) {
    double *sorted = memcpy(xmalloc(count * sizeof(double)), samples, count * sizeof(double));
    stats_sort(sorted, count);
    size_t rank = interval_rank(count);
    sample_summary summary = {.median = quantile(sorted, count, 0.5),
                              .minimum = sorted[0],
                              .lower_quartile = quantile(sorted, count, 0.25),
                              .low = sorted[rank],
                              .high = sorted[count - 1 - rank]};
    if (summary.median > 0)
        summary.spread = (quantile(sorted, count, 0.75) - summary.lower_quartile) / summary.median;
    free(sorted);
    return summary;
}
