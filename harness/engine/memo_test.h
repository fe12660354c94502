/* Timed inputs are made of two sets, so single values and short rows recur, and inputs that depend
 * on each other hardly change at all. This looks for a memo that profits from that. See "Shortcuts"
 * in docs/timing.md. */
#pragma once

#include "harness/engine/trial.h"

/* For a trial that has been timed: whether launch after launch on new inputs is much slower than
 * both its repeat and the time that was measured. It leaves the trial's result alone. */
bool memo_test_finds_one(const trial *t);
