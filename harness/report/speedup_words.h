/* What every format says of speed-ups. */
#pragma once

#include "harness/analysis/speedups.h"

/* "vs cpu" */
const char *speedup_heading(arena *pool, const stored_run *run, speedup_kind kind);
/* For the rows of one case: which baseline each device is measured against. */
string_list speedup_name_baselines(arena *pool, result_list rows);
