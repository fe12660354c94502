/* Whether a verdict of the simulator depends on the size of the subgroups. */
#pragma once

#include "harness/engine/trial.h"

/* Makes the cause `subgroup` where the values are wrong, and are right on the other device. */
void trial_compare_widths(trial *t);
/* Fails a trial that has passed, if it goes wrong with the narrow subgroups that some devices for
 * its language have, and that its header allows. */
void trial_try_narrow_subgroups(trial *t);
