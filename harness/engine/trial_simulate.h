/* The launches that make up the check of one case on the simulator. It sees a stray access or a
 * race itself, so it needs fewer than a device does. */
#pragma once

#include "harness/engine/trial.h"

/* Prepares the trial, launches it and sets the result. */
void trial_simulate(trial *t);
