/* Saying what is wrong with an output, in a kernel author's terms. */
#pragma once

#include "harness/judge/compare.h"
#include "harness/model/poison.h"
#include "harness/model/result.h"

/* Fails `r` with a cause, a reason and details. `style` is what the output held before the launch.
 */
void diagnose_output(const output_view *out, const comparison *found, poison_style style,
                     result *r);
