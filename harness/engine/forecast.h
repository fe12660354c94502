/* Keeping a launch from a card whose driver would end it with a reset. */
#pragma once

#include "harness/engine/trial.h"

/* Before a launch that could outlast the device's watchdog, times the kernel on ever larger parts
 * of the case, in the worker's loaded job 0. False, with the result set, if they show that it
 * would, or if the kernel breaks on one. */
bool trial_fits_watchdog(trial *t);
