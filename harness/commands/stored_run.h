/* Finding a stored run, and adding to it what its report shows. */
#pragma once

#include "harness/commands/outcome.h"

/* A run by id or label, the latest of a database file, or a run's JSON file. NULL names the latest.
 */
json_t *stored_run_load(const char *database, const char *name, tl_error *err);
/* Adds the speed-ups over the libraries, and with `over_place` those over the run's baseline. A run
 * that was filtered keeps those that it has, for it may have lost the results behind them. */
void stored_run_add_speedups(json_t *document, bool over_place);
/* Adds to the outcome's run what its latest `most_runs` runs found. */
bool stored_run_add_history(command_outcome *outcome, size_t most_runs, tl_error *err);

enum { LONGEST_HISTORY = 30 };
