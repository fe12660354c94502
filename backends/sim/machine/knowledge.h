/* What threads learn of each other's accesses when they synchronise. */
#pragma once

#include "backends/sim/machine/state.h"

static inline viewpoint view_of(const subgroup *s, uint64_t lane, uint32_t space) {
    const group *g = s->group;
    return (viewpoint){.group = g->serial,
                       .thread = s->first_thread + (uint32_t)lane,
                       .width = (uint32_t)s->machine->program->subgroup_size,
                       .space = space,
                       .group_synced = g->synced[space == ORDERS_GLOBAL],
                       .subgroup_synced = s->synced,
                       .copies_synced = g->copies_synced,
                       .met = s->met,
                       .group_met = g->met,
                       .known = {s->tokens[TOKEN_KNOWN][lane], g->tokens[TOKEN_KNOWN]}};
}

static inline viewpoint view_of_copy(const subgroup *s, uint32_t space) {
    viewpoint view = view_of(s, 0, space);
    view.thread = NO_THREAD;
    view.known[0] = 0;
    return view;
}

/* All that these lanes have done and know of, in some kinds of memory. */
order_token lanes_release(subgroup *s, uint64_t lanes, uint32_t spaces);
/* What a signal of theirs that releases nothing itself tells, through earlier fences. */
order_token lanes_fenced(subgroup *s, uint64_t lanes, token_role role);
void lanes_learn(subgroup *s, uint64_t lanes, order_token token);
void lanes_fence(subgroup *s, uint64_t lanes, uint32_t spaces, access_scope scope);
/* A barrier among these lanes. */
void lanes_sync(subgroup *s, uint64_t lanes);
/* They have exchanged values. That orders no writes, but their reads have ended. */
void lanes_meet(subgroup *s, uint64_t lanes);
/* What one of them has fenced, or has learnt from a signal, all know now. Cooperative groups count
 * on a shuffle for that. It does not order writes that no fence has followed. */
void lanes_pass_on(subgroup *s, uint64_t lanes);
/* A barrier among all threads of a group. */
void group_sync(group *g, uint32_t spaces);
/* Drops what is noted of them beside each cell's last write. */
void group_forget_shared_accesses(group *g);
/* Tells of the copy engine's write that has this time. */
order_token bulk_token(machine *m, uint32_t time);
