/* The ratio of two kernels' times, where their samples took turns in each of several rounds. */
#pragma once

#include "harness/analysis/ratio.h"

typedef struct {
    time_ratio ratio;
    size_t rounds;
    bool decided; /* more rounds would hardly move it across the threshold */
} paired_ratio;

/* Both have at least one round, and their `samples`. The interval misses with a chance of `risk`.
 */
paired_ratio paired_compare(const stored_result *first, const stored_result *second,
                            double threshold, double risk);
