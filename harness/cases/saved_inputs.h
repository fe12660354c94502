/* The inputs of a backward op that its forward pass would have saved. */
#pragma once

#include "harness/model/case.h"

/* Computes them from the other inputs in `memory`, but for those in the set `fixed`. Only a user's
 * op can fail. */
bool saved_inputs_compute(const test_case *c, unsigned fixed, void *memory, tl_error *err);
