/* The totals that a suite or a model asks for, such as the time of one layer. Like speed-ups, they
 * are worked out before any filter, and kept in the run. */
#pragma once

#include "harness/model/run.h"

/* Sets the run's `totals`: each on each device, and again for its baselines if it has any. */
void totals_add(arena *pool, stored_run *run);
/* How often the result's case counts in this total; 0 if the total is another device's. */
double total_count_of(const stored_run *run, const run_total *total, const stored_result *row);
