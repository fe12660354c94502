#pragma once

#include "harness/analysis/explanation.h"

/* Gives an explanation the text of each file that its counts name, as far as that can be found.
 * Included files get their shortest names. */
void explain_read_sources(arena *pool, const kernel *k, explanation *e);
