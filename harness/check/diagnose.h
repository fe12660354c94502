/* Saying what is wrong with an output, in a kernel author's terms. */
#pragma once

#include "harness/check/compare.h"
#include "harness/spec/poison.h"
#include "harness/spec/result.h"

/* Fails `r` with a cause, a reason and details. `style` is what the output held before the launch.
 */
void diagnose_output(const output_view *out, const comparison *found, poison_style style,
                     result *r);
