/* A GPU's first-level caches are not coherent. A plain read leaves a copy of its line in the cache
 * of its group's unit, which any other group may share, and only acquiring drops it. So a plain
 * read of another group's write may get the old value, whatever signals lie between, if a copy from
 * before the write is left and the reader has not acquired since the write. */
#pragma once

#include "backends/sim/machine/addressing.h"

/* Around each launch. */
void stale_lines_open(machine *m);
void stale_lines_close(machine *m);
/* One of the group's threads acquires, with a scope beyond the group. */
void stale_lines_drop(const group *g);
/* Comes after the span's reads are checked. */
void stale_lines_note_read(const memory_request *r, const span *s);
/* For a read that races with nothing. Gives an origin if it may get an old value, or else 0. */
origin stale_lines_check_read(const memory_request *r, const memory_object *array, int64_t offset,
                              const cell *c, stamp here);
