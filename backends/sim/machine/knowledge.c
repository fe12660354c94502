#include "backends/sim/machine/knowledge.h"

#include <string.h>

static order_token join_lanes(subgroup *s, uint64_t lanes, token_role role, order_token all) {
    order_token previous = 0;
    FOR_EACH_SET (lane, s->has_tokens ? lanes : 0)
        if (s->tokens[role][lane] != previous)
            all = order_join(&s->machine->order, all, previous = s->tokens[role][lane]);
    return all;
}

static void set_lanes(subgroup *s, uint64_t lanes, token_role role, order_token token) {
    s->has_tokens |= token != 0;
    FOR_EACH_SET (lane, lanes)
        s->tokens[role][lane] = token;
}

order_token lanes_release(subgroup *s, uint64_t lanes, uint32_t spaces) {
    const group *g = s->group;
    order_node node = {.time = ++s->machine->now,
                       .parents = {join_lanes(s, lanes, TOKEN_KNOWN, 0), g->tokens[TOKEN_KNOWN]},
                       .spaces = spaces,
                       .group = g->serial,
                       .first_thread = s->first_thread,
                       .lanes = lanes,
                       .subgroup_synced = s->synced,
                       .group_synced = {g->synced[0], g->synced[1]},
                       .copies_synced = g->copies_synced};
    return order_add(&s->machine->order, node);
}

order_token lanes_fenced(subgroup *s, uint64_t lanes, token_role role) {
    return join_lanes(s, lanes, role, s->group->tokens[role]);
}

static void add_to_lanes(subgroup *s, uint64_t lanes, token_role role, order_token token) {
    order_token before = 0, after = token;
    s->has_tokens |= token != 0;
    FOR_EACH_SET (lane, token ? lanes : 0) {
        if (s->tokens[role][lane] != before)
            after = order_join(&s->machine->order, before = s->tokens[role][lane], token);
        s->tokens[role][lane] = after;
    }
}

void lanes_learn(subgroup *s, uint64_t lanes, order_token token) {
    add_to_lanes(s, lanes, TOKEN_KNOWN, token);
}

void lanes_fence(subgroup *s, uint64_t lanes, uint32_t spaces, access_scope scope) {
    order_token token = lanes_release(s, lanes, spaces);
    add_to_lanes(s, lanes, TOKEN_FENCED, token);
    if (scope != SCOPE_GROUP && s->group->cluster->count > 1)
        add_to_lanes(s, lanes, TOKEN_FENCED_FOR_CLUSTER, token);
    if (scope == SCOPE_DEVICE)
        add_to_lanes(s, lanes, TOKEN_FENCED_FOR_ALL, token);
}

void lanes_meet(subgroup *s, uint64_t lanes) {
    if (lanes == s->live)
        s->met = ++s->machine->now;
}

void lanes_pass_on(subgroup *s, uint64_t lanes) {
    if (s->has_tokens)
        set_lanes(s, lanes, TOKEN_KNOWN,
                  join_lanes(s, lanes, TOKEN_FENCED, join_lanes(s, lanes, TOKEN_KNOWN, 0)));
}

void lanes_sync(subgroup *s, uint64_t lanes) {
    if (lanes == s->live)
        s->met = s->synced = ++s->machine->now;
    else
        set_lanes(s, lanes, TOKEN_KNOWN, lanes_release(s, lanes, ORDERS_ALL));
    for (token_role role = 0; s->has_tokens && role < TOKEN_KINDS; role++)
        set_lanes(s, lanes, role, join_lanes(s, lanes, role, 0));
}

void group_forget_shared_accesses(group *g) {
    size_t array_count = g->subgroups->machine->grid->shared.count;
    g->later.entries.count = g->later.unused = 0;
    for (memory_object *array = g->shared; array < g->shared + array_count; array++) {
        array->log.count = 0;
        array->written = array->logged = (byte_range){0};
        array->has_atomics = false;
    }
}

void group_sync(group *g, uint32_t spaces) {
    machine *m = g->subgroups->machine;
    m->now++;
    for (subgroup *s = g->subgroups; s < g->subgroups + g->subgroup_count; s++) {
        if (!s->has_tokens)
            continue;
        for (token_role role = 0; role < TOKEN_KINDS; role++)
            g->tokens[role] = join_lanes(s, UINT64_MAX, role, g->tokens[role]);
        memset(s->tokens, 0, sizeof(s->tokens));
        s->has_tokens = false;
    }
    if (spaces != ORDERS_ALL)
        g->tokens[TOKEN_KNOWN] =
            order_join(&m->order, g->tokens[TOKEN_KNOWN], g->tokens[TOKEN_FENCED]);
    if (spaces)
        g->met = m->now;
    if (spaces & ORDERS_GLOBAL)
        g->synced[1] = m->now;
    if (spaces & ORDERS_SHARED)
        g->synced[0] = m->now;
    if (spaces & ORDERS_SHARED && g->cluster->count == 1)
        group_forget_shared_accesses(g);
}

order_token bulk_token(machine *m, uint32_t time) {
    return order_add(&m->order,
                     (order_node){.time = ++m->now, .spaces = ORDERS_ALL, .bulk_time = time});
}
