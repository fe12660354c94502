/* From the counts of instructions to those of source lines. */
#pragma once

#include "backends/sim/counting/tally.h"

/* Appends JSON with the fields of harness/model/counts.h. A launch of which only a sample of the
 * groups has run counts as a whole one. */
void tally_summarise(const tally *t, text *out);
