/* Updates that a kernel makes by hand: an atomic read, and then a store or a compare-and-swap.
 * Groups run one after another, so two of them would never come between each other's steps. In
 * the literal run, a read therefore finds what it would have found just before the last update,
 * if that update began with the same instruction and nothing orders the two. */
#pragma once

#include "backends/sim/machine/addressing.h"
#include "backends/sim/machine/payload.h"

/* One lane's signal puts `after` in the place of `before`. Comes before its races are checked. */
void contention_note_write(const memory_request *r, const memory_object *array, int64_t offset,
                           uint64_t lane, const void *before, const void *after);
/* May put earlier values into `found`. */
void contention_read(const memory_request *r, const span *s, payload *found);
