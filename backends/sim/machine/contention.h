/* Updates that a kernel makes by hand: an atomic read, and then a write that depends on it.
 * Groups usually run one after another, so none would come between another's steps. The literal
 * run sees to that in two ways. Several groups run at once, and a subgroup's turn ends at each
 * atomic access, now and then for several rounds. And since two threads seldom come to one place at
 * once even so, a read finds what it would have found just before the last update, if that began
 * with the same instruction and nothing orders the two.
 *
 * Further launches leave nothing to chance: the first subgroup to come to each atomic instruction
 * is parked behind it, until all others have ended or wait. Where atomics are held back, that is
 * only for a read by a group that has some held, which would soon make them land.
 *
 * Those that are parked stand in each other's way, and groups that run at once keep in step. So
 * each atomic read also gets a launch in which groups run one by one, and only it parks a subgroup.
 */
#pragma once

#include "backends/sim/machine/addressing.h"
#include "backends/sim/machine/payload.h"

static inline bool gives_way(const instruction *in) {
    return in->is_poll || in->is_atomic;
}

static inline bool contention_parks(const machine *m) {
    return m->terms.turns == TURNS_PARKED || m->terms.turns == TURNS_PARKED_REVERSED ||
           m->terms.turns == TURNS_HELD || m->terms.turns == TURNS_ONE_PAUSES;
}

/* A volatile access may be a signal too. */
static inline bool contention_may_end_turn(const machine *m, const instruction *in) {
    return contention_parks(m) ? gives_way(in) || in->order == ORDER_VOLATILE
                               : m->terms.literal && gives_way(in);
}

/* Of an instruction that may end the subgroup's turn. Returns whether it does. */
bool contention_give_way(subgroup *s, const instruction *in);
/* Lets the subgroup go on that was parked last. */
void contention_unpark(machine *m);
/* How many clusters of this launch start together. */
size_t contention_clusters(const machine *m);
/* One lane's signal puts `after` in the place of `before`. Comes before its races are checked. */
void contention_note_write(const memory_request *r, const memory_object *array, int64_t offset,
                           uint64_t lane, const void *before, const void *after);
/* May put earlier values into `found`. */
void contention_read(const memory_request *r, const span *s, payload *found);
