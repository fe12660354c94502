/* The page's data on which device is fastest, and on sweeps. */
#pragma once

#include "base/json.h"
#include "harness/model/run.h"

json_t *html_overview(arena *pool, const stored_run *run);
/* Each names its cases by their places in results_by_case. */
json_t *html_sweeps(arena *pool, const stored_run *run);
