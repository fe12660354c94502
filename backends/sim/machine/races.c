#include "backends/sim/machine/races.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/late_writes.h"

#include <string.h>

enum { LONGEST_LOG = 4096 };

#define FOR_EACH_CELL(c, array, offset, bytes)                                                     \
    for (cell *c = cell_at(array, offset), *c##_last = cell_at(array, (offset) + (bytes)-1);       \
         c <= c##_last; c++)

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

static bool knows(subgroup *s, const viewpoint *view, stamp access) {
    uint32_t *known_bulk = &s->known_bulk[access.time % COUNT_OF(s->known_bulk)];
    if (access.kind != ACCESS_BULK)
        return order_knows(&s->machine->order, view, access);
    if (*known_bulk == access.time)
        return true;
    if (!order_knows(&s->machine->order, view, access))
        return false;
    bool all_know = true;
    FOR_EACH_SET (lane, s->live)
        all_know &= s->tokens[TOKEN_KNOWN][lane] == view->known[0];
    *known_bulk = all_know ? access.time : *known_bulk;
    return true;
}

/* Whether one of the entry's accesses conflicts with `here` and is unknown to it; and which. */
static bool find_unknown(subgroup *s, const viewpoint *view, stamp here, const later_access *entry,
                         stamp *other) {
    *other = entry->access;
    if (other->group == view->group && other->time < view->group_synced &&
        other->kind != ACCESS_BULK)
        return false;
    FOR_EACH_SET (lane, entry->lanes) {
        other->thread = entry->access.thread + (uint32_t)lane;
        if (conflict(s->machine->program, here, *other) && !knows(s, view, *other))
            return true;
    }
    return false;
}

static origin origin_of_race(machine *m, const memory_object *array, int64_t offset, stamp here,
                             stamp other) {
    bool may_poll =
        access_is_read(here.kind) && (other.kind == ACCESS_ATOMIC ||
                                      (here.kind == ACCESS_VOLATILE_READ && is_signal(other.kind)));
    origin from = origin_new(m, may_poll);
    if (from == m->watched)
        origin_explain_race(m, &array->facts, offset, here, other);
    return from;
}

/* Signals: what a thread has fenced travels with its write to whoever reads that. */

static void hear_signal(const memory_request *r, const memory_object *array, const cell *c,
                        uint64_t lane) {
    subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry))
        if (entry->access.kind == ACCESS_NONE)
            lanes_learn(s, (uint64_t)1 << acting_lane(r, lane),
                        array->owner || entry->lanes == s->group->serial + 1U ? entry->to_group
                                                                              : entry->to_all);
}

static void send_signal(const memory_request *r, const memory_object *array, cell *c,
                        uint64_t lane) {
    subgroup *s = r->on->of;
    order_graph *graph = &s->machine->order;
    uint64_t sender = (uint64_t)1 << acting_lane(r, lane), own_group = s->group->serial + 1U;
    order_token to_group = lanes_fenced(s, sender, TOKEN_FENCED);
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

/* Reads */

static bool overlaps(byte_range range, const span *s, uint32_t bytes) {
    return s->base + s->from_base.least < range.end &&
           s->base + s->from_base.most + bytes > range.first;
}

static void widen(byte_range *range, const span *s, uint32_t bytes) {
    int64_t first = s->base + s->from_base.least, end = s->base + s->from_base.most + bytes;
    *range = (byte_range){range->end ? MIN(range->first, first) : first, MAX(range->end, end)};
}

static void enter_read(machine *m, memory_object *array, const logged_read *read) {
    later_pool *pool = pool_of(m, array);
    for (uint32_t rest = read->lanes; rest;) {
        int first = first_lane(rest);
        uint32_t alike = 0;
        for (int lane = first; lane < ROW_LANES && read->at[lane] == read->at[first]; lane++)
            alike |= rest & 1U << lane;
        rest &= ~alike;
        uint64_t lanes = (uint64_t)(read->actor == EACH_LANE ? alike : 1U << read->actor)
                         << read->lane_shift;
        FOR_EACH_CELL (c, array, read->base + read->at[first], read->bytes)
            later_add(pool, c, read->access, lanes);
    }
}

static void empty_log(machine *m, memory_object *array) {
    for (size_t i = 0; i < array->log.count; i++)
        enter_read(m, array, &array->log.items[i]);
    array->log.count = 0;
    array->logged = (byte_range){0};
}

static void remember_read(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    memory_object *array = s->object;
    array->log.items = array_reserve(array->log.items, array->log.count, &array->log.capacity,
                                     sizeof(logged_read));
    logged_read *read = &array->log.items[array->log.count++];
    read->access = stamp_of(r, 0);
    read->lane_shift = r->on->lane_shift;
    read->actor = r->actor;
    read->lanes = s->lanes;
    read->bytes = r->bytes;
    read->base = s->base;
    memcpy(read->at, s->from_base.at, sizeof(read->at));
    widen(&array->logged, s, r->bytes);
    if (!array->owner || array->log.count >= LONGEST_LOG)
        empty_log(m, array);
}

/* Threads may write the same value to one place, and then it is enough to know of one of them. */
static bool knows_equal_write(subgroup *s, const viewpoint *view, const later_pool *pool,
                              const cell *c) {
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry)) {
        stamp write = entry->access;
        FOR_EACH_SET (lane,
                      access_is_read(write.kind) || is_atomic(write.kind) ? 0 : entry->lanes) {
            write.thread = entry->access.thread + (uint32_t)lane;
            if (knows(s, view, write))
                return true;
        }
    }
    return false;
}

static bool find_unknown_write(subgroup *s, const viewpoint *view, const memory_object *array,
                               const cell *c, stamp here, stamp *other) {
    const later_pool *pool = pool_of(s->machine, array);
    *other = c->write;
    if (cell_was_written(array, c) && !knows(s, view, *other) &&
        conflict(s->machine->program, here, *other) && !knows_equal_write(s, view, pool, c))
        return true;
    for (const later_access *entry = array->has_atomics ? later_first(pool, c) : NULL; entry;
         entry = later_next(pool, entry))
        if (is_atomic(entry->access.kind) && find_unknown(s, view, here, entry, other))
            return true;
    return s->machine->expected.writes.count && late_write_find(s->machine, array, c, here, other);
}

/* Whether the read gets its value from another group, though a cache may lie between them. */
static bool find_incoherent_write(const memory_request *r, const memory_object *array,
                                  const cell *c, stamp *other) {
    const subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    const instruction *code = s->machine->program->code.items;
    if (array->owner || r->in->is_poll)
        return false;
    *other = c->write;
    bool is_found = cell_was_written(array, c) && other->group != s->group->serial &&
                    (r->in->is_incoherent || code[other->at].is_incoherent);
    for (const later_access *entry = is_found || r->in->is_incoherent ? later_first(pool, c) : NULL;
         entry; entry = later_next(pool, entry)) {
        stamp since = entry->access;
        if (is_atomic(since.kind) && since.group != s->group->serial && r->in->is_incoherent)
            return *other = since, true;
        is_found &=
            access_is_read(since.kind) || since.group != s->group->serial; /* it wrote the same */
    }
    return is_found;
}

static origin origin_of_incoherence(machine *m, const memory_object *array, int64_t offset,
                                    stamp here, stamp other) {
    const instruction *code = m->program->code.items;
    origin from = origin_new(m, is_atomic(other.kind));
    if (from == m->watched)
        origin_explain(m, HAZARD_RACE, &code[here.at],
                       "a race in global memory: %s reads %s, and %s writes it at %s, but the "
                       "buffer is not coherent\n"
                       "a group may keep such a buffer in its cache, whatever barriers and signals "
                       "lie between: declare it `coherent`",
                       thread_phrase(m, here.group, here.thread).text,
                       element_phrase(&array->facts, offset, &code[here.at]).text,
                       thread_phrase(m, other.group, other.thread).text,
                       place_phrase(m, &code[other.at]).text);
    return from;
}

static origin race_of_read(const memory_request *r, memory_object *array, int64_t offset,
                           uint64_t lane) {
    subgroup *s = r->on->of;
    viewpoint view = view_for(r, array, lane);
    stamp here = stamp_of(r, acting_lane(r, lane)), other;
    origin from = 0;
    FOR_EACH_CELL (c, array, offset, r->bytes) {
        if (!from && find_unknown_write(s, &view, array, c, here, &other))
            from = origin_of_race(s->machine, array, offset, here, other);
        if (!from && find_incoherent_write(r, array, c, &other))
            from = origin_of_incoherence(s->machine, array, offset, here, other);
        if (r->kind == ACCESS_VOLATILE_READ || r->kind == ACCESS_STRONG_READ)
            hear_signal(r, array, c, lane);
    }
    return from;
}

/* The common cases, in which the thread's group has nothing to learn of the cell's last write. */
static inline bool is_old(const memory_object *array, const group *g, uint32_t thread,
                          const cell *c) {
    return !cell_was_written(array, c) ||
           (c->write.group == g->serial && c->write.kind != ACCESS_BULK &&
            (c->write.time < g->synced[!array->owner] ||
             (c->write.thread == thread && c->write.time != IN_FLIGHT)));
}

static uint32_t doubtful_lanes(const memory_request *r, const span *s) {
    const memory_object *array = s->object;
    const subgroup *own = r->on->of;
    if (own->machine->expected.writes.count)
        return s->lanes;
    if (array->owner && !array->is_unsettled && !overlaps(array->written, s, r->bytes))
        return 0;
    if (array->has_atomics || r->kind == ACCESS_VOLATILE_READ || r->kind == ACCESS_STRONG_READ)
        return s->lanes;
    uint32_t doubtful = 0;
    FOR_EACH_SET (lane, s->lanes) {
        uint32_t thread = own->first_thread + (uint32_t)acting_lane(r, lane);
        FOR_EACH_CELL (c, array, offset_of(s, lane), r->bytes)
            if (!is_old(array, own->group, thread, c) &&
                (c->write.kind != ACCESS_BULK ||
                 own->known_bulk[c->write.time % COUNT_OF(own->known_bulk)] != c->write.time))
                doubtful |= 1U << lane;
    }
    return doubtful;
}

uint32_t races_of_read(const memory_request *r, const span *s, origin origins[ROW_LANES]) {
    memory_object *array = s->object;
    array->was_read = true;
    if (!array->tracks_reads)
        return 0;
    if (!array->cells)
        cells_create(array);
    uint32_t racing = 0;
    FOR_EACH_SET (lane, doubtful_lanes(r, s))
        if ((origins[lane] = race_of_read(r, array, offset_of(s, lane), lane)))
            racing |= 1U << lane;
    if (r->kind != ACCESS_ASYNC_READ)
        remember_read(r, s);
    return racing;
}

/* Writes */

bool races_prepare_write(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    memory_object *array = s->object;
    if (!cells_prepare_write(m, array, r->bytes, r->align))
        return false;
    if (overlaps(array->logged, s, r->bytes))
        empty_log(m, array);
    widen(&array->written, s, r->bytes);
    array->is_unsettled |= r->kind == ACCESS_COPY || r->kind == ACCESS_BULK;
    array->has_atomics |= is_atomic(r->kind);
    return true;
}

/* Gives a race with another write, and notes one with a read. */
static origin check_write(const memory_request *r, memory_object *array, int64_t offset,
                          uint64_t lane, bool changes) {
    subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    const cell *c = cell_at(array, offset);
    viewpoint view = view_for(r, array, lane);
    stamp here = stamp_of(r, acting_lane(r, lane)), other = c->write;
    bool is_late = !changes || !s->machine->is_scouting;
    origin from = 0;
    if (cell_was_written(array, c) && !knows(s, &view, other) &&
        conflict(s->machine->program, here, other))
        from = origin_of_race(s->machine, array, offset, here, other);
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry)) {
        bool is_read = access_is_read(entry->access.kind);
        if (!entry->access.kind || (is_read ? is_late : from) ||
            !find_unknown(s, &view, here, entry, &other))
            continue;
        if (is_read)
            late_write_note(s->machine, array, c, here, &view), is_late = true;
        else
            from = origin_of_race(s->machine, array, offset, here, other);
    }
    return from;
}

origin race_of_write(const memory_request *r, memory_object *array, int64_t offset, uint64_t lane,
                     bool changes) {
    later_pool *pool = pool_of(r->on->of->machine, array);
    cell *c = cell_at(array, offset);
    bool updates = is_atomic(r->kind),
         is_fresh = !later_first(pool, c) &&
                    is_old(array, r->on->of->group,
                           r->on->of->first_thread + (uint32_t)acting_lane(r, lane), c);
    origin from =
        (changes || updates) && !is_fresh ? check_write(r, array, offset, lane, changes) : 0;
    if (updates)
        hear_signal(r, array, c, lane);
    if (updates && r->in->result_count) /* it has seen the effect of all earlier ones */
        later_drop(pool, c, 1U << ACCESS_ATOMIC | 1U << ACCESS_GROUP_ATOMIC);
    if (updates || !changes) {
        later_add(pool, c, stamp_of(r, 0), (uint64_t)1 << acting_lane(r, lane));
    } else {
        if (c->later)
            later_drop(pool, c, UINT32_MAX);
        c->write = stamp_of(r, acting_lane(r, lane));
        c->write.time = r->kind == ACCESS_COPY ? IN_FLIGHT : c->write.time;
    }
    if (is_signal(r->kind))
        send_signal(r, array, c, lane);
    return from;
}

/* Asynchronous accesses */

void races_land_copy(const memory_request *r, const span *s) {
    FOR_EACH_SET (lane, s->lanes) {
        stamp landed = stamp_of(r, acting_lane(r, lane));
        FOR_EACH_CELL (c, s->object, offset_of(s, lane), r->bytes)
            if (c->write.time == IN_FLIGHT && c->write.thread == landed.thread &&
                c->write.at == landed.at)
                c->write = landed;
    }
}

/* The first write to the span that `is_suspect` holds for. */
static const cell *find_write(const memory_request *r, const span *s, int64_t *offset,
                              bool (*is_suspect)(const memory_request *, const memory_object *,
                                                 stamp)) {
    FOR_EACH_SET (lane, s->object->cells ? s->lanes : 0) {
        *offset = offset_of(s, lane);
        FOR_EACH_CELL (c, s->object, *offset, r->bytes)
            if (cell_was_written(s->object, c) && is_suspect(r, s->object, c->write))
                return c;
    }
    return NULL;
}

static bool is_during_read(const memory_request *r, const memory_object *array, stamp write) {
    (void)array;
    return write.time >= r->time;
}

bool races_end_read(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    int64_t offset = 0;
    const cell *c = find_write(r, s, &offset, is_during_read);
    if (c)
        return machine_fault(
            m, HAZARD_ASYNC, &m->program->code.items[c->write.at],
            "%s overwrites %s while it is still being read: %s began that at %s, "
            "and has not waited for it",
            thread_phrase(m, c->write.group, c->write.thread).text,
            element_phrase(&s->object->facts, offset, r->in).text,
            lane_phrase(r->on, (uint64_t)(r->actor == EACH_LANE ? first_lane(s->lanes) : r->actor))
                .text,
            place_phrase(m, r->in).text);
    remember_read(r, s);
    return true;
}

static bool lacks_proxy_fence(const memory_request *r, const memory_object *array, stamp write) {
    (void)r;
    return write.kind == ACCESS_WRITE && write.time >= array->owner->proxy_fenced;
}

bool races_check_proxy(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    int64_t offset = 0;
    const cell *c = s->object->owner ? find_write(r, s, &offset, lacks_proxy_fence) : NULL;
    return !c ||
           machine_fault(m, HAZARD_ASYNC, r->in,
                         "%s has %s read asynchronously, but %s wrote it at %s, and no "
                         "fence.proxy.async has followed\nthe copy engine and wgmma see plain "
                         "writes to shared memory only after that fence",
                         lane_phrase(r->on, (uint64_t)r->actor).text,
                         element_phrase(&s->object->facts, offset, r->in).text,
                         thread_phrase(m, c->write.group, c->write.thread).text,
                         place_phrase(m, &m->program->code.items[c->write.at]).text);
}
