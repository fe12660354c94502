/* Timing on a CPU whose cores are shared with other guests of its host. While a neighbour uses the
 * other half of a core, a kernel may take over twice its time, for seconds on end, and no process
 * of this machine shows why. The fixed loop between the samples does. */
#pragma once

#include "harness/engine/trial.h"

typedef struct {
    double patience_ns; /* the most that a run spends on timing again */
    double waited_ns;   /* what it has spent */
    double best_ns;     /* the best pace that is known; 0 before the first timing */
} calm_search;

/* Fails if TLBENCH_PATIENCE is set to anything but a number of seconds. */
bool calm_begin(calm_search *search, tl_error *err);

/* trials_time_next, done again while the CPU is well below the best pace that is known for it,
 * until the run's patience ends. The trials keep the times of the calmest try. Devices on the CPU
 * are timed one at a time, and no other touches `search`. */
size_t calm_time_next(calm_search *search, trial **trials, size_t count);
