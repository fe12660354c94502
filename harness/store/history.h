/* What earlier runs found for the same results. */
#pragma once

#include "harness/store/store.h"

/* Gives the run a `history` of at most `most_runs` runs, oldest first and itself last, and each
 * result that ran a `history` of points in those. Results match on the case but for its seed, the
 * kernel's name, the device and its name, and the cache mode. */
bool store_add_history(store *db, arena *pool, stored_run *run, size_t most_runs, tl_error *err);
