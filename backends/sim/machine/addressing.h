/* From the addresses of an access to the array that they lie in. Bounds and alignment are checked.
 */
#pragma once

#include "backends/sim/machine/state.h"

/* The lanes of a request that reach one array. */
typedef struct {
    memory_object *object;        /* or NULL, and then: */
    const program_array *private; /* whose offsets count from the start of the private area */
    uint32_t lanes;
    int64_t base;
    lane_offsets from_base;
} span;

/* Takes the first of `lanes`, and as many others as it can. False after a fault. */
bool locate(const memory_request *request, uint32_t lanes, span *out);

static inline int64_t offset_of(const span *s, uint64_t lane) {
    return s->base + s->from_base.at[lane];
}

/* A plain access by each lane at the address in the first source, as the instruction describes it.
 * False if an undefined address stops the machine. */
bool request_of(bank *b, const instruction *in, uint32_t lanes, access_kind kind,
                memory_request *out);
