#include "backends/sim/machine/races.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/coherence.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/late_writes.h"
#include "backends/sim/machine/read_log.h"
#include "backends/sim/machine/signals.h"
#include "backends/sim/machine/stale_lines.h"
#include "backends/sim/machine/stamps.h"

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

/* `met` is the last barrier before the later of the two. */
static origin origin_of_race(machine *m, const memory_object *array, int64_t offset, stamp here,
                             stamp other, uint32_t met) {
    bool may_poll =
        access_is_read(here.kind) && (other.kind == ACCESS_ATOMIC ||
                                      (here.kind == ACCESS_VOLATILE_READ && is_signal(other.kind)));
    origin from = origin_new(m, may_poll);
    if (from == m->watched)
        origin_explain_race(m, &array->facts, offset, here, other,
                            here.group == other.group && MIN(here.time, other.time) < met);
    return from;
}

/* Reads */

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
    return false;
}

static origin race_of_read(const memory_request *r, memory_object *array, int64_t offset,
                           uint64_t lane) {
    subgroup *s = r->on->of;
    viewpoint view = view_for(r, array, lane);
    stamp here = stamp_of(r, acting_lane(r, lane)), other;
    origin from = 0;
    FOR_EACH_CELL (c, array, offset, r->bytes) {
        if (!from && find_unknown_write(s, &view, array, c, here, &other))
            from = origin_of_race(s->machine, array, offset, here, other, view.group_met);
        const late_write *late = !from && s->machine->expected.writes.count
                                     ? late_write_find(s->machine, array, c, here)
                                     : NULL;
        if (late)
            from =
                origin_of_race(s->machine, array, offset, here, late->write, late->view.group_met);
        from = from ? from : coherence_check_read(r, array, offset, c, here);
        from = from ? from : stale_lines_check_read(r, array, offset, c, here);
        if (r->kind == ACCESS_VOLATILE_READ || r->kind == ACCESS_STRONG_READ)
            signal_hear(r, array, c, lane);
    }
    return from;
}

static uint32_t doubtful_lanes(const memory_request *r, const span *s) {
    const memory_object *array = s->object;
    const subgroup *own = r->on->of;
    if (own->machine->expected.writes.count)
        return s->lanes;
    if (array->owner && !array->is_unsettled && !range_overlaps(array->written, s, r->bytes))
        return 0;
    if (array->has_atomics || r->kind == ACCESS_VOLATILE_READ || r->kind == ACCESS_STRONG_READ)
        return s->lanes;
    uint32_t doubtful = 0;
    FOR_EACH_SET (lane, s->lanes) {
        uint32_t thread = acting_thread(r, lane);
        FOR_EACH_CELL (c, array, offset_of(s, lane), r->bytes)
            if (!cell_is_old(array, own->group, thread, c) &&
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
        read_log_add(r, s);
    stale_lines_note_read(r, s);
    return racing;
}

/* Writes */

bool races_prepare_write(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    memory_object *array = s->object;
    if (!cells_prepare_write(m, array, r->bytes, r->align))
        return false;
    if (range_overlaps(array->logged, s, r->bytes))
        read_log_empty(m, array);
    range_widen(&array->written, s, r->bytes);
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
        from = origin_of_race(s->machine, array, offset, here, other, view.group_met);
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry)) {
        bool is_read = access_is_read(entry->access.kind);
        if (!entry->access.kind || (is_read ? is_late : from) ||
            !find_unknown(s, &view, here, entry, &other))
            continue;
        if (is_read)
            late_write_note(s->machine, array, c, here, &view), is_late = true;
        else
            from = origin_of_race(s->machine, array, offset, here, other, view.group_met);
    }
    return from;
}

origin race_of_write(const memory_request *r, memory_object *array, int64_t offset, uint64_t lane,
                     bool changes) {
    later_pool *pool = pool_of(r->on->of->machine, array);
    cell *c = cell_at(array, offset);
    bool updates = is_atomic(r->kind),
         is_fresh = !later_first(pool, c) &&
                    cell_is_old(array, r->on->of->group, acting_thread(r, lane), c);
    origin from =
        (changes || updates) && !is_fresh ? check_write(r, array, offset, lane, changes) : 0;
    if (updates)
        signal_hear(r, array, c, lane);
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
        signal_send(r, array, c, lane);
    return from;
}
