/* Stopping the machine, and saying why in the terms of the kernel's author. */
#pragma once

#include "backends/sim/machine/state.h"

typedef struct {
    char text[256];
} phrase;

/* "thread 5 of group (1, 2)", or only the group for its copy. */
phrase thread_phrase(const machine *m, uint32_t group_serial, uint32_t thread);
phrase lane_phrase(const bank *b, uint64_t lane);
/* "FILE:LINE" */
phrase place_phrase(const machine *m, const instruction *in);
/* "the shared array tile" */
phrase array_phrase(const array_facts *array);
/* "y[3, 7]". `in` makes the access, and suggests the size of an element where that is unknown. */
phrase element_phrase(const array_facts *array, int64_t offset, const instruction *in);
array_facts facts_of_array(const program_array *array);

/* All these return false. The message follows "FILE:LINE: ", and a line break starts its details.
 */
bool machine_fault(machine *m, hazard_kind kind, const instruction *in, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
bool machine_lacks(machine *m, const instruction *in, const char *what);
bool machine_restart(machine *m);

/* Each event that makes a value undefined gets an origin. That is only a number, and what happened
 * is written down only when the run is repeated to watch for it. */
static inline origin origin_new(machine *m, bool may_poll) {
    m->origins = m->origins % (ORIGIN_MAY_POLL - 1) + 1;
    return m->origins | (may_poll ? ORIGIN_MAY_POLL : 0);
}

void origin_explain(machine *m, hazard_kind kind, const instruction *in, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* Of an access `here` that nothing orders with `other`, though it may be that a barrier for
 * other memory lies between. */
void origin_explain_race(machine *m, const array_facts *array, int64_t offset, stamp here,
                         stamp other, bool has_barrier);
/* The value `use`s something that matters, such as "decides a branch". False if that stops it. */
bool origin_is_used(const bank *b, uint64_t lane, const instruction *in, origin from,
                    const char *use);
/* The same where polling is a reason for it. */
bool origin_is_polled(const bank *b, uint64_t lane, const instruction *in, origin from,
                      const char *use);
