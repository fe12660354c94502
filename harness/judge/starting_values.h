/* What an output that is added to holds before a launch. */
#pragma once

#include "harness/judge/compare.h"

/* Draws starting values for each output whose role is ROLE_ADDED_TO, and adds them to what is
 * expected. Each is about as large as its element's scale, so that neither term hides the other.
 * `starts` is laid out like the outputs, and must outlive `reference`. */
void starting_values_add(expected *reference, void *starts);
/* Whether a wrong element would be right, had it been added to its starting value. */
bool starting_value_is_lost(const output_view *out, int64_t index);
