/* What is stored only in the wording of a text. It is worked out here, once, as a run is read, so
 * that nothing else has to look into a sentence. */
#pragma once

#include "harness/model/run.h"

/* Sets `missed` for the notes of older formats, and each result's `hint` and `has_diagnosis`, which
 * only shape how a failure is shown. */
void wording_classify(arena *pool, stored_run *run);
