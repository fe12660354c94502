#pragma once

#include "backends/sim/machine/state.h"

/* For lanes whose guard is undefined. If all that hangs on it only computes values, those become
 * undefined, and the lanes are taken from `lanes` and put on a path behind it. Else it is a fault.
 */
bool skip_undecided(subgroup *s, const instruction *in, uint64_t *lanes);
