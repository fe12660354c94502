/* A read that a later write races with has long been used when that comes. So the write is noted,
 * and the batch is run again with that read undefined. */
#pragma once

#include "backends/sim/machine/conflicts.h"

void late_write_note(machine *m, const memory_object *array, const cell *c, stamp write,
                     const viewpoint *view);
/* A write that an earlier attempt has noted, and that this read races with; or NULL. */
const late_write *late_write_find(machine *m, const memory_object *array, const cell *c,
                                  stamp read);
void late_writes_free(late_writes *late);
