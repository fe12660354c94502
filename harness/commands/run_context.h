/* What a report shows beside a run's own results: speed-ups, totals, and earlier runs. */
#pragma once

#include "harness/commands/outcome.h"

enum { LONGEST_HISTORY = 30 };

/* Adds the totals, the speed-ups over the libraries, and with `over_place` those over the run's
 * baseline. A run that was filtered keeps those that it has, for it may have lost the results
 * behind them. */
void context_add_speedups(command_outcome *outcome, bool over_place);
/* Adds what the latest `most_runs` runs found. */
bool context_add_history(command_outcome *outcome, size_t most_runs, tl_error *err);
