/* Running only the first and last groups of a case on the simulator. That reaches the largest
 * offsets of a case that would take hours, and more memory than there is. */
#pragma once

#include "harness/engine/trial.h"

/* For a prepared trial. False, with no result set, if the whole case is to be launched instead:
 * where that will likely fit the trial's allowance, or the inputs cannot be made in part. */
bool trial_run_ends(trial *t);
