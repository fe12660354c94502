/* What differs between a stored run and its replay, in words. */
#pragma once

#include "harness/analysis/differences.h"

/* A line for each difference, and one that sums up. */
string_list differences_describe(arena *pool, const run_differences *all);
