/* What earlier runs found for the same results. */
#pragma once

#include "harness/store/store.h"

/* Gives the document's run a `history` of at most `most_runs` runs, oldest first and itself last,
 * and each result that ran a `history` of points: {"run": an index into those, "status",
 * "median_ns", "low_ns", "high_ns", "max_rel_error"}. Results match on the case but for its seed,
 * the kernel's name, the device and its name, and the cache mode. */
bool store_add_history(store *db, json_t *document, size_t most_runs, tl_error *err);
