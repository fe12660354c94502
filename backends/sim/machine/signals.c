#include "backends/sim/machine/signals.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/stamps.h"

/* A signal's `lanes` are the serial of the group that last sent it, from 1. */
static order_token told_to_cluster(const later_access *signal, const group *g) {
    bool is_from_cluster =
        g->cluster->count > 1 &&
        share_cluster(g->subgroups->machine->program, (uint32_t)signal->lanes - 1, g->serial);
    return is_from_cluster ? signal->to_cluster : signal->to_all;
}

static order_token told_to_group(const later_access *signal, const memory_object *array,
                                 const group *g) {
    return array->owner || signal->lanes == g->serial + 1U ? signal->to_group
                                                           : told_to_cluster(signal, g);
}

void signal_hear(const memory_request *r, const memory_object *array, const cell *c,
                 uint64_t lane) {
    subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    if (!array->owner)
        s->group->heard = s->machine->now;
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry))
        if (entry->access.kind == ACCESS_NONE)
            lanes_learn(s, (uint64_t)1 << acting_lane(r, lane),
                        told_to_group(entry, array, s->group));
}

void signal_send(const memory_request *r, const memory_object *array, cell *c, uint64_t lane) {
    subgroup *s = r->on->of;
    order_graph *graph = &s->machine->order;
    uint64_t sender = (uint64_t)1 << acting_lane(r, lane);
    order_token to_group = lanes_fenced(s, sender, TOKEN_FENCED);
    if (!array->owner && s->group->made_available)
        *number_map_place(&s->machine->available_until, s->group->serial) =
            s->group->made_available;
    if (!to_group)
        return;
    later_access *signal = later_add(pool_of(s->machine, array), c, (stamp){0}, 0);
    signal->to_group = order_join(graph, told_to_group(signal, array, s->group), to_group);
    signal->to_cluster = order_join(graph, told_to_cluster(signal, s->group),
                                    lanes_fenced(s, sender, TOKEN_FENCED_FOR_CLUSTER));
    signal->to_all =
        order_join(graph, signal->to_all, lanes_fenced(s, sender, TOKEN_FENCED_FOR_ALL));
    signal->lanes = s->group->serial + 1U;
}
