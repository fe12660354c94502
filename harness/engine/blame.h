/* Finding out, by experiment, whether wrong values come from memory that the kernel should not
 * have read, or from what an earlier launch left behind. */
#pragma once

#include "harness/engine/trial.h"

/* Refines the failure of the launch `failed`. `when` says which launch that was, or is NULL for
 * the first. The runner's outputs are left as the failure had them. */
void blame_failure(trial *t, const launch_request *failed, const char *when);
/* For a failed launch that gave the bits of the one before it, though this input had changed. */
void blame_ignored_change(trial *t, int input);
