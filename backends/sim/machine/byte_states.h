/* Which bytes of an array are undefined, and why. */
#pragma once

#include "backends/sim/machine/payload.h"

static inline bool bytes_are_defined(const memory_object *array, int64_t offset, uint32_t bytes) {
    unsigned char any = 0;
    for (uint32_t k = 0; array->states && k < bytes; k++)
        any |= array->states[offset + k];
    return !any;
}

/* Of a byte that is not defined. */
origin origin_of_byte(const memory_request *r, const memory_object *array, int64_t offset,
                      uint64_t lane);
/* Gives the lane's payload the taints of the bytes that it reads. */
void bytes_read_states(const memory_request *r, const memory_object *array, int64_t offset,
                       uint64_t lane, payload *out);
/* False if they are a result, and that stops the machine. */
bool bytes_mark_undefined(const memory_request *r, memory_object *array, int64_t offset,
                          uint32_t bytes, uint64_t lane, origin from);
void byte_states_free(memory_object *array);
