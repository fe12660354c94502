#include "backends/sim/machine/stale_lines.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/conflicts.h"
#include "backends/sim/machine/findings.h"

/* Two copies are enough to know one that is not the writer's own. */
enum { LINE_BYTES = 128, KEPT_COPIES = 2 };

typedef struct {
    uint32_t time, group; /* a time of 0: there is none */
} line_copy;

void stale_lines_open(machine *m) {
    const program *p = m->program;
    m->tracks_lines = false;
    for (size_t i = 0; !p->declares_coherence && i < p->code.count; i++)
        m->tracks_lines |= p->code.items[i].effect >= EFFECT_POLLS;
}

void stale_lines_close(machine *m) {
    number_map_free(&m->line_copies);
    number_map_free(&m->acquired_until);
}

void stale_lines_drop(const group *g) {
    machine *m = g->subgroups->machine;
    if (m->tracks_lines)
        *number_map_place(&m->acquired_until, g->serial) = ++m->now;
}

static bool goes_through_cache(const memory_request *r, const memory_object *array) {
    return r->on->of->machine->tracks_lines && r->kind == ACCESS_READ && !array->owner;
}

static uint64_t key_of_line(const memory_object *array, int64_t offset) {
    return (array->facts.address + (uint64_t)offset) / LINE_BYTES * KEPT_COPIES;
}

static line_copy copy_left(const machine *m, uint64_t key) {
    uint64_t packed = number_map_get(&m->line_copies, key);
    line_copy copy = {(uint32_t)(packed >> 32), (uint32_t)packed};
    return copy.time < number_map_get(&m->acquired_until, copy.group) ? (line_copy){0} : copy;
}

static void note_copy(machine *m, uint64_t line, uint32_t serial) {
    uint64_t unused = 0;
    for (uint64_t key = line; key < line + KEPT_COPIES; key++) {
        line_copy copy = copy_left(m, key);
        if (copy.time && copy.group == serial)
            return;
        unused = copy.time ? unused : key;
    }
    if (unused)
        *number_map_place(&m->line_copies, unused) = (uint64_t)m->now << 32 | serial;
}

void stale_lines_note_read(const memory_request *r, const span *s) {
    uint64_t latest = 0;
    FOR_EACH_SET (lane, goes_through_cache(r, s->object) ? s->lanes : 0) {
        uint64_t line = key_of_line(s->object, offset_of(s, lane));
        if (line != latest)
            note_copy(r->on->of->machine, latest = line, r->on->of->group->serial);
    }
}

/* Unless the reader's own group has written the same since. A time of 0 if there is none. */
static stamp last_foreign_write(machine *m, const memory_object *array, const cell *c,
                                uint32_t serial) {
    const later_pool *pool = pool_of(m, array);
    stamp write = c->write;
    for (const later_access *entry = later_first(pool, c); entry; entry = later_next(pool, entry)) {
        stamp since = entry->access;
        if (!access_is_read(since.kind) && since.time >= write.time &&
            (is_atomic(since.kind) || since.group == serial)) {
            write = since;
            write.thread += (uint16_t)first_lane(entry->lanes);
        }
    }
    return write.group == serial ? (stamp){0} : write;
}

static origin origin_of_old_copy(machine *m, const memory_object *array, int64_t offset, stamp here,
                                 stamp write, line_copy copy) {
    const instruction *code = m->program->code.items;
    origin from = origin_new(m, true); /* it may be the first guess of a compare-and-swap */
    if (from == m->watched)
        origin_explain(
            m, HAZARD_RACE, &code[here.at],
            "a race in global memory: %s reads %s, which %s writes at %s, with no fence "
            "of the reader's after the signal\n"
            "%s read those %d bytes before that write, so a cache may still hold the old "
            "value: put a fence for the device (__threadfence, mem_fence) after the wait, "
            "read the signal with an acquiring atomic, or make this read volatile",
            thread_phrase(m, here.group, here.thread).text,
            element_phrase(&array->facts, offset, &code[here.at]).text,
            thread_phrase(m, write.group, write.thread).text, place_phrase(m, &code[write.at]).text,
            thread_phrase(m, copy.group, NO_THREAD).text, LINE_BYTES);
    return from;
}

origin stale_lines_check_read(const memory_request *r, const memory_object *array, int64_t offset,
                              const cell *c, stamp here) {
    machine *m = r->on->of->machine;
    if (!goes_through_cache(r, array))
        return 0;
    stamp write = last_foreign_write(m, array, c, here.group);
    if (!write.time || write.time < number_map_get(&m->acquired_until, here.group))
        return 0;
    uint64_t line = key_of_line(array, offset);
    for (uint64_t key = line; key < line + KEPT_COPIES; key++) {
        line_copy copy = copy_left(m, key);
        if (copy.time && copy.time <= write.time && copy.group != write.group)
            return origin_of_old_copy(m, array, offset, here, write, copy);
    }
    return 0;
}
