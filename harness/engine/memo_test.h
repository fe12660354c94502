/* Tied inputs cannot be new in every timed launch, so there a kernel could profit from a memo. This
 * looks for one. See "Shortcuts" in docs/timing.md. */
#pragma once

#include "harness/engine/trial.h"

/* For a trial that has been timed: whether launch after launch on new inputs is much slower than
 * both its repeat and the time that was measured. It leaves the trial's result alone. */
bool memo_test_finds_one(const trial *t);
