/* Atomics that nobody waits for: stores, and updates whose result is not used. A card may carry one
 * out after its thread's later ones, unless a fence lies between. In a launch with TURNS_HELD,
 * those in global memory are checked for races as usual, but their effect on the bytes is held
 * back. It lands at a fence, before an access to its place that is ordered after it, or when the
 * schedule says so. A card could do all of that, so a wrong value is the kernel's fault. */
#pragma once

#include "backends/sim/machine/addressing.h"

static inline bool held_wants(const memory_request *r) {
    return r->on->of->machine->terms.turns == TURNS_HELD && r->in->is_atomic &&
           !r->in->result_count && r->bytes <= sizeof(uint64_t);
}

/* Comes before each access to an array, for these lanes of it. An atomic that `held_wants` leaves
 * what its own thread has held at its place to `held_take`. */
void held_land_before(const memory_request *r, const span *s, uint32_t lanes);
/* Of an access that `held_wants`, to global memory. If false, the caller must carry it out now. */
bool held_take(const memory_request *r, uint64_t lane, unsigned char *place, held_effect effect);
/* These lanes make a fence for global memory. */
void held_fence(subgroup *s, uint64_t lanes, access_scope scope);
bool held_by_group(const machine *m, const group *g);
/* Lands those whose place another thread has read meanwhile. False if there are none. */
bool held_land_awaited(machine *m);
void held_land_all(machine *m);
/* At the end of a launch. Lands all. */
void held_close(machine *m);
