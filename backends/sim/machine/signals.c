#include "backends/sim/machine/signals.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/stamps.h"

void signal_hear(const memory_request *r, const memory_object *array, const cell *c,
                 uint64_t lane) {
    subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    if (!array->owner)
        s->group->heard = s->machine->now;
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry))
        if (entry->access.kind == ACCESS_NONE)
            lanes_learn(s, (uint64_t)1 << acting_lane(r, lane),
                        array->owner || entry->lanes == s->group->serial + 1U ? entry->to_group
                                                                              : entry->to_all);
}

void signal_send(const memory_request *r, const memory_object *array, cell *c, uint64_t lane) {
    subgroup *s = r->on->of;
    order_graph *graph = &s->machine->order;
    uint64_t sender = (uint64_t)1 << acting_lane(r, lane), own_group = s->group->serial + 1U;
    order_token to_group = lanes_fenced(s, sender, TOKEN_FENCED);
    if (!array->owner && s->group->made_available)
        *number_map_place(&s->machine->available_until, s->group->serial) =
            s->group->made_available;
    if (!to_group)
        return;
    later_access *signal = later_add(pool_of(s->machine, array), c, (stamp){0}, 0);
    signal->to_all =
        order_join(graph, signal->to_all, lanes_fenced(s, sender, TOKEN_FENCED_FOR_ALL));
    signal->to_group = order_join(
        graph, array->owner || signal->lanes == own_group ? signal->to_group : signal->to_all,
        to_group);
    signal->lanes = own_group;
}
