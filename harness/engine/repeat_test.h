/* Timed inputs are made of two sets, so single values and short rows recur. Inputs that depend on
 * each other hardly change at all, and in a hot cache launches share theirs. This measures what a
 * kernel gains from that. See "Shortcuts" in docs/timing.md. */
#pragma once

#include "harness/engine/sampling.h"

/* For a trial that has its time, and whose output has been collected. Adds the gain to that time,
 * or fails the trial if the gain is large. */
void repeat_test(const contender *one);
