/* How one result's time stands to another's, allowing for the noise within and between runs. */
#pragma once

#include "harness/model/run.h"

/* A device that takes more than this many times as long for the same fixed work is disturbed. */
#define CALM_PACE 1.2

typedef struct {
    double value, low, high;    /* the second's time over the first's */
    double first_ns, second_ns; /* the two times that were divided */
    bool by_cpu_time;           /* the machine was busy, so processor time was compared */
    double suspected; /* a ratio seen that noise seldom makes, whatever the interval; else 0 */
    bool is_masked;   /* it is suspected only because the first's device was disturbed */
} time_ratio;

/* For results of separate runs. The interval misses with a chance of `risk`. */
time_ratio ratio_between_runs(const stored_result *first, const stored_result *second, double risk);
/* For results whose samples were interleaved, and so share all that varies between runs. */
time_ratio ratio_interleaved(const stored_result *first, const stored_result *second);
/* The most that its threads waited for a core in any round, as a share of the time that they ran.
 */
double ratio_waited_share(const stored_result *row);
/* Whether other processes, or noise of any kind, disturbed a result on the CPU. */
bool ratio_was_busy(const stored_result *row);
