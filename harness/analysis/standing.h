/* What a timed run has found of each of the user's kernels. */
#pragma once

#include "harness/analysis/gap.h"

/* A kernel on one device against the fastest other contender of each case. */
typedef struct {
    speed_gap gap;
    result_list best; /* one for each of the gap's cases */
} rivalry;

typedef struct {
    result_list rows; /* at least one */
    result_list failures;
    size_t judged, failed, skipped; /* cases, on whichever devices */
    bool is_only_simulated;
    bool has_slowed; /* since its version in git */
    /* The rest is for a kernel without a failure, on the device where it does best. */
    result_list timed;
    rivalry anywhere, there;
} kernel_standing;

typedef ARRAY(kernel_standing) standing_list;

/* Those that failed come first, and then the fastest. None unless the run is one of `run`, and is
 * shown whole: a filter could hide a failure. */
standing_list standings_of(arena *pool, const stored_run *run);
