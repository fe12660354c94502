/* The verdicts of `run --against`, as notes of the run. */
#pragma once

#include "harness/analysis/revisions.h"

note_list revision_notes(arena *pool, const revision_verdicts *all, const char *revision);
