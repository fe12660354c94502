/* A shader's groups see each other's values only through a buffer that is `coherent`. */
#pragma once

#include "backends/sim/machine/state.h"

/* Of a read that is ordered after the cell's writes: the origin that it gets all the same, or 0. */
origin coherence_check_read(const memory_request *r, const memory_object *array, int64_t offset,
                            const cell *c, stamp here);
