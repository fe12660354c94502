/* Who makes an access, and what that thread knows. */
#pragma once

#include "backends/sim/machine/knowledge.h"

static inline uint64_t acting_lane(const memory_request *r, uint64_t lane) {
    return (uint64_t)r->on->lane_shift + (r->actor == EACH_LANE ? lane : (uint64_t)r->actor);
}

static inline __attribute__((always_inline)) viewpoint
view_for(const memory_request *r, const memory_object *array, uint64_t lane) {
    return view_of(r->on->of, acting_lane(r, lane), array->owner ? ORDERS_SHARED : ORDERS_GLOBAL);
}

static inline __attribute__((always_inline)) stamp stamp_of(const memory_request *r,
                                                            uint64_t lane_in_subgroup) {
    const subgroup *s = r->on->of;
    return (stamp){.time = r->kind == ACCESS_BULK ? r->time : s->machine->now,
                   .group = s->group->serial,
                   .kind = r->kind,
                   .at = r->in->position,
                   .thread = s->first_thread + (uint32_t)lane_in_subgroup};
}
