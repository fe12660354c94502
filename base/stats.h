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
void stats_sort(double *values, size_t count);

/* The value beyond which, on either side, a normal variable lies with this chance. */
double stats_z_for(double risk);
/* The same for Student's t, by Mickey's approximation; for 2 degrees of freedom or more. */
double stats_t_for(double risk, double freedom);
