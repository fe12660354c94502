/* Reads of shared memory wait in a log, and go into the cells only if a write comes near them. */
#pragma once

#include "backends/sim/machine/addressing.h"

static inline bool range_overlaps(byte_range range, const span *s, uint32_t bytes) {
    return s->base + s->from_base.least < range.end &&
           s->base + s->from_base.most + bytes > range.first;
}

static inline void range_widen(byte_range *range, const span *s, uint32_t bytes) {
    int64_t first = s->base + s->from_base.least, end = s->base + s->from_base.most + bytes;
    *range = (byte_range){range->end ? MIN(range->first, first) : first, MAX(range->end, end)};
}

/* A read of any other memory goes into the cells at once. */
void read_log_add(const memory_request *r, const span *s);
void read_log_empty(machine *m, memory_object *array);
