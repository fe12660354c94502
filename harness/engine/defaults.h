/* A winner of tune stands in for its file, and must not hide that the file as written is wrong. */
#pragma once

#include "harness/engine/trial.h"

/* For a trial that has not started. If it is a winner's and the file's defaults are wrong, on this
 * case or as tune found, the trial becomes that failure and this returns true. So it
 * does if memory ran out for them. */
bool trial_fails_with_defaults(trial *t);
