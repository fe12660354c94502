/* A run's totals in words. All that these give lives in `pool`. */
#pragma once

#include "harness/model/run.h"

extern const char TOTALS_CAPTION[];

const char *total_title(arena *pool, const run_total *total); /* "decode layer, bf16" */
const char *total_where(arena *pool, const run_total *total); /* "cuda:0 baselines" */
/* "1.21 ms: matvec 71%, paged_attention 20%, ...", or which ops lack a time. */
const char *total_words(arena *pool, const run_total *total);
/* All of that, with a line for each total. */
string_list total_lines(arena *pool, const stored_run *run);
