#pragma once

#include "harness/run/trial.h"

/* Writes a folder under settings->dump_folder with NAME.npy for each input, and NAME.expected.npy
 * and, if the launch ended, NAME.actual.npy for each output. A problem becomes a warning. */
void trial_dump(trial *t);
