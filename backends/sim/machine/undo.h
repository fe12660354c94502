/* What a batch has overwritten in global memory, so that it can be run again from the start. */
#pragma once

#include "backends/sim/machine/state.h"

void undo_save(machine *m, unsigned char *place, size_t bytes);
/* Saves the pages around these bytes, unless they have been saved. */
void undo_save_pages(machine *m, memory_object *array, int64_t offset, size_t bytes);
/* Empties the log, after putting everything back if it `restores`. */
void undo_finish(machine *m, bool restores);
