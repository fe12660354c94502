/* Where the lanes of a subgroup are, and the instructions at which they wait for each other. */
#pragma once

#include "backends/sim/machine/state.h"

/* Joins any lanes that are there in the same state. */
void path_add(subgroup *s, uint64_t lanes, uint32_t at, path_state state);
/* Takes these lanes out of whatever paths they are on. */
void paths_remove(subgroup *s, uint64_t lanes);

/* Runs an instruction of RUN_ON_BANK or RUN_ON_SUBGROUP. */
bool lanes_execute(subgroup *s, const instruction *in, uint64_t lanes);
/* Runs an instruction that gathers, if these lanes are all that it needs, and says so in `has_run`.
 */
bool gather_try(subgroup *s, const instruction *in, uint64_t lanes, bool *has_run);
/* Runs one for which all lanes have now come, if there is one, and makes them ready. */
bool gather_settle(subgroup *s, bool *has_run);
/* Reports lanes that wait in vain. */
bool gather_fault(subgroup *s, const path *waiting);
