/* The figures that sum up a result's samples. */
#pragma once

#include "harness/model/run.h"

/* Adds the round that `r` has timed to `row`, which has the samples of its earlier rounds, and sums
 * all of them up again. */
void times_add_round(arena *pool, stored_result *row, const result *r);

/* Half the width of its time's interval, as a share of that time; NAN without a time. */
double result_margin(const stored_result *row);
/* Whether its time says more about the API than about the kernel. */
bool result_is_near_floor(const stored_result *row);
/* Whether its rate counts operations, and not bytes. That follows the peak that binds it. */
bool result_counts_arithmetic(const stored_result *row);
/* The least time that an empty kernel took on that device; NAN if none was timed. */
double results_launch_floor(result_list rows, const char *device_id);

/* The same as result_time and result_margin, for a point of a history. */
double point_time(const history_point *point);
double point_margin(const history_point *point);
/* Its time over that of the last timed point before it; NAN if either is missing. */
double point_ratio_to_previous(point_list points, size_t index);
