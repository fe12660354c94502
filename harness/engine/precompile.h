/* Filling the compile cache on all cores before a plan runs, where a runner alone would compile one
 * kernel after another. */
#pragma once

#include "harness/engine/plan.h"

/* Builds what the items from `first` on need and no earlier run has built, in spare workers that
 * have ended by the time it returns. It only saves time: failures are left for the runners to meet.
 */
void precompile(const plan *p, size_t first);
