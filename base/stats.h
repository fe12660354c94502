/* Order statistics, which a few disturbed samples do not move. */
#pragma once

#include <stddef.h>

typedef struct {
    double median, minimum, lower_quartile;
    double low, high; /* the median's 95% interval, free of any assumed distribution */
    double spread;    /* the interquartile range over the median */
} sample_summary;

/* `count` is at least 1. Under six samples the interval is their whole range. */
sample_summary stats_summarise(const double *samples, size_t count);
