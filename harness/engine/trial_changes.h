/* Launches on inputs that differ only a little from those before, with the outputs left as they
 * are. They find what a kernel keeps under a key that misses the change. See docs/checking.md. */
#pragma once

#include "harness/engine/trial.h"

/* For a trial that has passed on SET_INPUTS. `is_small` says that a further reference is cheap.
 * Returns whether it still passes. */
bool trial_change_inputs(trial *t, bool is_small);
