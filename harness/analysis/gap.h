/* How much slower one side is than another, over the cases that both were timed on. */
#pragma once

#include "harness/model/run.h"

/* Starts as {0}. A ratio is the first side's time over the other's. */
typedef struct {
    size_t cases;
    double log_ratios, log_margins; /* summed over the cases */
    double least, most;             /* of the ratios */
} speed_gap;

/* Counts one case. Does nothing if either result is NULL; others have a time. */
void gap_add(speed_gap *gap, const stored_result *own, const stored_result *other);
/* The geometric mean; NAN without a case. */
double gap_ratio(const speed_gap *gap);
/* Whether that is further from 1 than the noise explains. */
bool gap_is_decided(const speed_gap *gap);
