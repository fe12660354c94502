/* What every format says of speed-ups, and of the overview that sums them up. */
#pragma once

#include "harness/analysis/overview.h"

/* "vs cpu" */
const char *speedup_heading(arena *pool, const stored_run *run, speedup_kind kind);
/* "cpu", or "the best baseline" */
const char *speedup_reference(const stored_run *run, speedup_kind kind);
/* For the rows of one case: which baseline each device is measured against. */
string_list speedup_name_baselines(arena *pool, result_list rows);

/* "12 ok 0.31x" */
const char *overview_cell_text(arena *pool, const overview_cell *cell);
const char *overview_caption(arena *pool, const stored_run *run, const run_overview *all);
