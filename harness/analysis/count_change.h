/* The gate without noise: how the simulator's counts differ between two results. See
 * docs/comparing.md. */
#pragma once

#include "harness/analysis/matching.h"

typedef struct {
    const char *name; /* as in JSON */
    int64_t before, now;
    const counted_line *line; /* the new kernel's with the most of it */
} changed_count;

typedef struct {
    bool is_compared, is_slower, is_faster;
    double cost_ratio;            /* the new estimated cost over the old */
    ARRAY(changed_count) changes; /* those beyond the threshold, the weightiest first */
} count_change;

bool pair_is_counted(result_pair pair);
/* For a pair that is counted. */
count_change count_change_of(arena *pool, result_pair pair, double threshold);
