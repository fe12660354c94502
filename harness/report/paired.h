/* The ratio of two kernels' times, where their samples took turns in each of several rounds. */
#pragma once

#include "harness/report/ratio.h"

typedef struct {
    time_ratio ratio;
    size_t rounds;
    bool decided; /* more rounds would hardly move it across the threshold */
} paired_ratio;

/* Both are timed results with `samples`, a list of samples for each of their `rounds`. The interval
 * misses with a chance of `risk`. */
paired_ratio paired_compare(const json_t *first, const json_t *second, double threshold,
                            double risk);
