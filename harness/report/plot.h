/* Rate against size, drawn in characters. */
#pragma once

#include "harness/analysis/series.h"

/* "matmul f32 k=64": what all of its cases share. */
const char *plot_title(arena *pool, const case_series *series);
/* "m, with n": what changes. */
const char *plot_axis(arena *pool, const case_series *series);
/* The lines of a plot for each of the run's sweeps. A run that has other timed cases too, as most
 * suites do, gets none. */
string_list plot_sweeps(arena *pool, const stored_run *run);
