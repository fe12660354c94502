#pragma once

#include "harness/engine/plan.h"
#include "harness/engine/trial.h"

/* Refuses a plan whose dumps would replace an input, or a file that is no earlier dump. */
bool dump_check(const plan *p, tl_error *err);

/* Writes a folder under settings->dump_folder with NAME.npy for each input, and NAME.expected.npy
 * and, if the launch ended, NAME.actual.npy for each output. A problem becomes a warning. */
void trial_dump(trial *t);
