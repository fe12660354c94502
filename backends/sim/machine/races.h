/* Holds each access against those that other threads have made to the same bytes. A race is no
 * fault yet: it makes the value that is read, or left in memory, undefined. */
#pragma once

#include "backends/sim/machine/addressing.h"

/* Gives the lanes whose read races, and sets their origins. */
uint32_t races_of_read(const memory_request *request, const span *s, origin origins[ROW_LANES]);

/* Comes before a span's writes. False if the machine must restart. */
bool races_prepare_write(const memory_request *request, const span *s);
/* For one cell. Gives the origin of a race with another write, or 0. A write that `changes`
 * nothing races with no read. */
origin race_of_write(const memory_request *request, memory_object *array, int64_t offset,
                     uint64_t lane, bool changes);
