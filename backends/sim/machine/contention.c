#include "backends/sim/machine/contention.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/held_atomics.h"
#include "backends/sim/machine/stamps.h"

#include <string.h>

/* The number of an atomic read that is made for the first time, from 1; else 0. Only a line's first
 * few count, for the rest are mostly the rounds of an unrolled loop. */
static uint64_t number_new_read(machine *m, const instruction *in) {
    enum { MOST_OF_A_LINE = 3 };
    uint64_t position = key_of_pair(in->position, 0);
    if (!in->result_count || number_map_get(&m->read_numbers, position))
        return 0;
    uint64_t *of_line = number_map_place(&m->reads_of_line, key_of_pair(in->place, 0));
    if (*of_line == MOST_OF_A_LINE)
        return 0;
    ++*of_line;
    uint32_t number = (uint32_t)m->read_numbers.count + 1;
    m->most_atomic_reads = MAX(m->most_atomic_reads, number);
    return *number_map_place(&m->read_numbers, position) = number;
}

/* Each group has shared memory of its own, and so a first subgroup of its own. */
static void park_if_first(subgroup *s, const instruction *in) {
    machine *m = s->machine;
    if (m->terms.turns == TURNS_HELD && !(in->result_count && held_by_group(m, s->group)))
        return;
    uint64_t place = key_of_pair(in->position, in->space == SPACE_SHARED ? s->group->serial : 0);
    s->is_parked = !(*number_map_place(&m->parking_places, place))++;
    if (s->is_parked)
        ARRAY_PUSH(&m->parked, s);
}

void contention_unpark(machine *m) {
    m->parked.items[--m->parked.count]->is_parked = false;
}

/* The steps so far serve as dice, so each case has an order of its own, and always the same. */
bool contention_give_way(subgroup *s, const instruction *in) {
    enum { ONE_IN = 4, REST_ROUNDS = 4 };
    machine *m = s->machine;
    uint64_t new_read = contention_parks(m) ? number_new_read(m, in) : 0;
    if (m->terms.turns == TURNS_ONE_PAUSES && new_read != m->terms.pausing_read + 1)
        return false;
    if (contention_parks(m))
        park_if_first(s, in);
    else
        s->resting = (key_of_pair(m->steps, m->thread_steps) >> 32) % ONE_IN ? 0 : REST_ROUNDS;
    if (!m->contended_atomic)
        m->contended_atomic = in, m->contending_program = m->program;
    return true;
}

/* A small grid runs all at once, since the groups that meet may be far apart, as along its z. */
size_t contention_clusters(const machine *m) {
    enum { FEW = 3, MOST_GROUPS = 32, MOST_THREADS = 8192 };
    if (m->terms.turns == TURNS_ONE_PAUSES)
        return 1;
    const grid *g = m->grid;
    uint64_t groups = g->groups[0] * g->groups[1] * g->groups[2],
             threads = (uint64_t)g->local[0] * g->local[1] * g->local[2];
    for (size_t i = 0; (m->terms.literal || m->terms.turns) && i < m->program->code.count; i++)
        if (gives_way(&m->program->code.items[i]))
            return groups <= MOST_GROUPS && groups * threads <= MOST_THREADS ? groups : FEW;
    return 1;
}

static uint64_t key_of_place(const memory_object *array, int64_t offset) {
    return key_of_pair(array->facts.address + (uint64_t)offset,
                       array->owner ? array->owner->serial : 0);
}

static recent_update *slot_of(machine *m, uint64_t key) {
    return &m->recent_updates[(key ^ key >> 32) % COUNT_OF(m->recent_updates)];
}

static const later_access *find_own_read(const memory_request *r, const memory_object *array,
                                         int64_t offset, uint64_t lane) {
    const subgroup *s = r->on->of;
    const later_pool *pool = pool_of(s->machine, array);
    const later_access *entry = later_first(pool, cell_at(array, offset));
    while (entry &&
           (entry->access.kind != ACCESS_STRONG_READ || entry->access.group != s->group->serial ||
            entry->access.thread != s->first_thread || !(entry->lanes >> acting_lane(r, lane) & 1)))
        entry = later_next(pool, entry);
    return entry;
}

void contention_note_write(const memory_request *r, const memory_object *array, int64_t offset,
                           uint64_t lane, const void *before, const void *after) {
    uint64_t key = key_of_place(array, offset);
    recent_update *slot = slot_of(r->on->of->machine, key);
    const later_access *read = find_own_read(r, array, offset, lane);
    if (slot->key == key)
        *slot = (recent_update){0};
    if (!read || r->bytes > sizeof(slot->before) || !memcmp(before, after, r->bytes))
        return;
    *slot =
        (recent_update){key, read->access.at, stamp_of(r, acting_lane(r, lane)), .bytes = r->bytes};
    memcpy(slot->before, before, r->bytes);
    memcpy(slot->after, after, r->bytes);
}

static bool may_overtake(const memory_request *r, const span *s, uint64_t lane,
                         const recent_update *update) {
    machine *m = r->on->of->machine;
    viewpoint view = view_for(r, s->object, lane);
    bool is_own_subgroup =
        update->write.group == view.group && (update->write.thread ^ view.thread) < view.width;
    return r->kind == ACCESS_STRONG_READ && update->read_at == r->in->position &&
           update->bytes == r->bytes && update->write.time >= m->launch_started &&
           !is_own_subgroup &&
           !memcmp(update->after, s->object->data + offset_of(s, lane), r->bytes) &&
           !order_knows(&m->order, &view, update->write);
}

/* Once anybody has read a value, no later read goes back behind it. */
void contention_read(const memory_request *r, const span *s, payload *found) {
    machine *m = r->on->of->machine;
    FOR_EACH_SET (lane, s->lanes) {
        uint64_t key = key_of_place(s->object, offset_of(s, lane));
        recent_update *slot = slot_of(m, key);
        if (slot->key != key)
            continue;
        if (may_overtake(r, s, lane, slot)) {
            for (size_t word = 0; word < words_in(r->bytes); word++)
                found->words[word].lane[lane] = slot->before[word];
            m->contended_atomic = r->in, m->contending_program = m->program;
        }
        *slot = (recent_update){0};
    }
}
