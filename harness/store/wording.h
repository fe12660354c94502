/* What formats 1 and 2 keep only in the wording of a text. It is worked out here, once, as a run is
 * read, so that nothing else has to look into a sentence. */
#pragma once

#include "harness/model/run.h"

/* Tells the sorts of problem apart, and sets each result's `hint` and `has_diagnosis`. */
void wording_classify(stored_run *run);
