/* Who makes an access, and what that thread knows. */
#pragma once

#include "backends/sim/machine/knowledge.h"

static inline uint64_t acting_lane(const memory_request *r, uint64_t lane) {
    return (uint64_t)r->on->lane_shift + (r->actor == EACH_LANE ? lane : (uint64_t)r->actor);
}

/* Whose earlier accesses this one follows without more ado. */
static inline uint32_t acting_thread(const memory_request *r, uint64_t lane) {
    return r->in->is_group_copy ? NO_THREAD
                                : r->on->of->first_thread + (uint32_t)acting_lane(r, lane);
}

static inline __attribute__((always_inline)) viewpoint
view_for(const memory_request *r, const memory_object *array, uint64_t lane) {
    uint32_t space = array->owner ? ORDERS_SHARED : ORDERS_GLOBAL;
    return r->in->is_group_copy ? view_of_copy(r->on->of, space)
                                : view_of(r->on->of, acting_lane(r, lane), space);
}

static inline __attribute__((always_inline)) stamp stamp_of(const memory_request *r,
                                                            uint64_t lane_in_subgroup) {
    const subgroup *s = r->on->of;
    return (stamp){.time = r->kind == ACCESS_BULK ? r->time : s->machine->now,
                   .group = s->group->serial,
                   .kind = r->kind,
                   .at = r->in->position,
                   .thread = (r->in->is_group_copy ? GROUP_COPY : 0) + s->first_thread +
                             (uint32_t)lane_in_subgroup};
}
