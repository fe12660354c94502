/* How far a pass holds, where some of the generated cases could not be run. */
#pragma once

#include "harness/report/report.h"

/* For the results of one kernel, words such as "only up to n=65535", or "" if each of its cases
 * was judged on one of their devices. */
const char *reach_describe(arena *pool, const json_t *rows);
/* The same for each kernel of a check, as a clause to follow the run's totals; or "". */
const char *reach_describe_run(arena *pool, const json_t *run, const json_t *rows);
