#include "backends/sim/machine/memory.h"

#include "backends/sim/counting/traffic.h"
#include "backends/sim/machine/async_races.h"
#include "backends/sim/machine/byte_states.h"
#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/conflicts.h"
#include "backends/sim/machine/contention.h"
#include "backends/sim/machine/held_atomics.h"
#include "backends/sim/machine/pages.h"
#include "backends/sim/machine/private_memory.h"
#include "backends/sim/machine/races.h"
#include "backends/sim/machine/stamps.h"
#include "backends/sim/machine/taint.h"
#include "backends/sim/machine/undo.h"

#include <stdlib.h>
#include <string.h>

/* So that a step takes about as long whatever it does. */
enum { WORDS_READ_A_STEP = 64, WORDS_WRITTEN_A_STEP = 8 };

static void charge_steps(const memory_request *r, size_t words_a_step) {
    r->on->of->machine->steps +=
        (size_t)__builtin_popcount(r->lanes) * words_in(r->bytes) / words_a_step;
    if (r->on->of->machine->tally)
        tally_access(r);
}

static bool is_contending(const memory_request *r) {
    return is_signal(r->kind) && r->on->of->machine->terms.literal;
}

void memory_object_free(memory_object *array) {
    cells_free(array);
    free(array->log.items);
    byte_states_free(array);
    *array = (memory_object){.facts = array->facts, .data = array->data};
}

/* Reading */

static void note_poll(const memory_request *r, const span *s, const payload *found) {
    uint64_t print = (uint64_t)s->base;
    FOR_EACH_SET (lane, s->lanes)
        print = print * 31 + found->words[0].lane[lane] + (uint32_t)s->from_base.at[lane];
    r->on->of->polls = key_of_pair(r->on->of->polls, print) | 1;
}

static bool read_span(const memory_request *r, const span *s, payload *out) {
    const row_functions *rows = r->on->of->machine->rows;
    const memory_object *array = s->object;
    if (pages_are_spared(r, s)) {
        for (size_t word = 0; word < words_in(r->bytes); word++)
            rows->blend(&out->words[word], &(row){0}, s->lanes);
        return true;
    }
    if (r->on->of->machine->held.count)
        held_land_before(r, s, s->lanes);
    if (s->lanes == r->lanes) {
        rows->gather(array->data + s->base, &s->from_base, r->bytes, out->words);
    } else {
        row words[MOST_WORDS];
        rows->gather(array->data + s->base, &s->from_base, r->bytes, words);
        for (size_t word = 0; word < words_in(r->bytes); word++)
            rows->blend(&out->words[word], &words[word], s->lanes);
    }
    if (is_contending(r))
        contention_read(r, s, out);
    origin origins[ROW_LANES];
    uint32_t racing = races_of_read(r, s, origins);
    FOR_EACH_SET (lane, racing)
        for (size_t word = 0; word < words_in(r->bytes); word++)
            payload_set_taint(out, word, lane, (taint){mask_of_bytes(r->bytes), origins[lane]});
    if (array->states && rows->gathers_any(array->states + s->base, &s->from_base, r->bytes))
        FOR_EACH_SET (lane, s->lanes & ~racing)
            bytes_read_states(r, array, offset_of(s, lane), lane, out);
    if (r->kind == ACCESS_VOLATILE_READ || r->kind == ACCESS_STRONG_READ)
        note_poll(r, s, out);
    return r->kind != ACCESS_ASYNC_READ || racing || races_check_proxy(r, s);
}

bool memory_read(const memory_request *r, payload *out) {
    span s;
    out->tainted = 0;
    charge_steps(r, WORDS_READ_A_STEP);
    for (uint32_t rest = r->lanes; rest; rest &= ~s.lanes) {
        if (!locate(r, rest, &s) || (s.object && !read_span(r, &s, out)))
            return false;
        if (!s.object)
            private_read(r, &s, out);
    }
    return true;
}

/* Writing */

static bool prepare_write(const memory_request *r, const span *s) {
    const array_facts *facts = &s->object->facts;
    uint64_t lane = (uint64_t)first_lane(s->lanes);
    if (facts->space == SPACE_CONST || facts->space == SPACE_PARAM)
        return machine_fault(r->on->of->machine, HAZARD_BOUNDS, r->in,
                             "%s writes to %s, which is read-only",
                             lane_phrase(r->on, actor_of(r, lane)).text, array_phrase(facts).text);
    if (r->on->of->machine->held.count)
        held_land_before(r, s, s->lanes);
    return races_prepare_write(r, s);
}

/* Inlined for each common size, so that copies and comparisons are single instructions. */
static inline __attribute__((always_inline)) bool
write_cell(const memory_request *r, memory_object *array, int64_t offset, uint64_t lane,
           const unsigned char *bytes, uint32_t size, bool is_clean) {
    bool changes = !is_clean || memcmp(array->data + offset, bytes, size) != 0 ||
                   !bytes_are_defined(array, offset, size);
    origin from = race_of_write(r, array, offset, lane, changes);
    r->on->of->machine->has_changed |= changes;
    memcpy(array->data + offset, bytes, size);
    if (array->states)
        memset(array->states + offset, BYTE_DEFINED, size);
    return !from || bytes_mark_undefined(r, array, offset, size, lane, from);
}

static bool write_lane(const memory_request *r, memory_object *array, int64_t offset, uint64_t lane,
                       const payload *data) {
    uint32_t words[MOST_WORDS], size = 1U << array->grain;
    const unsigned char *bytes = (const unsigned char *)words;
    bool is_clean = !(data->tainted >> lane & 1), ok = true;
    for (size_t word = 0; word < words_in(r->bytes); word++)
        words[word] = data->words[word].lane[lane];
    if (!array->owner)
        undo_save_pages(r->on->of->machine, array, offset, r->bytes);
    if (is_contending(r))
        contention_note_write(r, array, offset, lane, array->data + offset, bytes);
    for (uint32_t k = 0; ok && k < r->bytes; k += size)
        ok = size == 4    ? write_cell(r, array, offset + k, lane, bytes + k, 4, is_clean)
             : size == 16 ? write_cell(r, array, offset + k, lane, bytes + k, 16, is_clean)
                          : write_cell(r, array, offset + k, lane, bytes + k, size, is_clean);
    for (uint32_t k = 0; ok && !is_clean && k < r->bytes; k++) {
        taint given = data->taints[k / 4][lane];
        ok = !(given.bits >> 8 * (k % 4) & 0xff) ||
             bytes_mark_undefined(r, array, offset + k, 1, lane, given.from);
    }
    return ok;
}

static void store_held(const instruction *in, const held_effect *effect, unsigned char *bytes) {
    memcpy(bytes, &effect->given, in->bytes);
}

/* The store is made with all its checks, and then its bytes are taken back. */
static bool write_lane_and_hold(const memory_request *r, const span *s, uint64_t lane,
                                const payload *data) {
    unsigned char *place = s->object->data + offset_of(s, lane);
    held_effect effect = {.apply = store_held};
    uint64_t before = 0;
    held_land_before(r, s, 1U << lane); /* an earlier lane's */
    memcpy(&before, place, r->bytes);
    if (!write_lane(r, s->object, offset_of(s, lane), lane, data))
        return false;
    memcpy(&effect.given, place, r->bytes);
    if (effect.given != before && held_take(r, lane, place, effect))
        memcpy(place, &before, r->bytes);
    return true;
}

/* Most writes are plain ones of defined values, one cell for each lane, that change a cell which no
 * other thread has used. Makes those, up to the first that is not so, and gives the lanes left. */
static inline __attribute__((always_inline)) uint32_t
write_fresh_cells(const memory_request *r, const span *s, const payload *data, uint32_t size) {
    const memory_object array = *s->object; /* a copy, which no store here can alias */
    const group *g = r->on->of->group;
    const later_pool *pool = pool_of(r->on->of->machine, &array);
    const stamp first = stamp_of(r, (uint64_t)r->on->lane_shift);
    uint32_t left = s->lanes;
    for (; left; left &= left - 1) {
        int lane = first_lane(left);
        int64_t offset = offset_of(s, (uint64_t)lane);
        uint32_t words[MOST_WORDS], thread = first.thread + (uint32_t)lane;
        for (size_t word = 0; word < words_in(size); word++)
            words[word] = data->words[word].lane[lane];
        cell *c = cell_at(&array, offset);
        if (later_first(pool, c) || !cell_is_old(&array, g, thread, c) ||
            (!memcmp(array.data + offset, words, size) && bytes_are_defined(&array, offset, size)))
            break;
        *c = (cell){.write = first};
        c->write.thread = (uint16_t)thread;
        memcpy(array.data + offset, words, size);
        if (array.states)
            memset(array.states + offset, BYTE_DEFINED, size);
    }
    r->on->of->machine->has_changed |= left != s->lanes;
    return left;
}

static uint32_t write_common_lanes(const memory_request *r, const span *s, const payload *data) {
    enum { COMPACT = 16 << 10 };
    memory_object *array = s->object;
    int64_t stretch = (int64_t)s->from_base.most - s->from_base.least + r->bytes;
    if (r->kind != ACCESS_WRITE || r->actor != EACH_LANE || data->tainted & s->lanes ||
        r->bytes != 1U << array->grain || stretch > COMPACT)
        return s->lanes;
    if (!array->owner)
        undo_save_pages(r->on->of->machine, array, s->base + s->from_base.least, (size_t)stretch);
    switch (r->bytes) {
    case 2: return write_fresh_cells(r, s, data, 2);
    case 4: return write_fresh_cells(r, s, data, 4);
    case 8: return write_fresh_cells(r, s, data, 8);
    case 16: return write_fresh_cells(r, s, data, 16);
    default: return s->lanes;
    }
}

bool memory_write(const memory_request *r, const payload *data) {
    span s;
    charge_steps(r, WORDS_WRITTEN_A_STEP);
    for (uint32_t rest = r->lanes; rest; rest &= ~s.lanes) {
        if (!locate(r, rest, &s))
            return false;
        if (pages_are_spared(r, &s))
            continue;
        if (s.object && !prepare_write(r, &s))
            return false;
        if (!s.object)
            private_write(r, &s, data);
        bool holds = held_wants(r) && s.object && !s.object->owner;
        FOR_EACH_SET (lane, s.object ? write_common_lanes(r, &s, data) : 0)
            if (!(holds ? write_lane_and_hold(r, &s, lane, data)
                        : write_lane(r, s.object, offset_of(&s, lane), lane, data)))
                return false;
    }
    return true;
}

/* Atomics */

static bool update_lane(const memory_request *r, memory_object *array, int64_t offset,
                        uint64_t lane, memory_change *change, const void *context, bool replaces,
                        payload *old) {
    machine *m = r->on->of->machine;
    uint32_t before[MOST_WORDS] = {0};
    memcpy(before, array->data + offset, r->bytes);
    if (!array->owner)
        undo_save_pages(m, array, offset, r->bytes);
    origin given = change(r, lane, array->data + offset, context), found = 0;
    bool changes = memcmp(before, array->data + offset, r->bytes);
    m->has_changed |= changes;
    if (is_contending(r))
        contention_note_write(r, array, offset, lane, before, array->data + offset);
    for (uint32_t k = 0; k < r->bytes; k += 1U << array->grain) {
        origin raced = race_of_write(r, array, offset + k, lane, changes);
        found = found ? found : raced;
    }
    for (uint32_t k = 0; array->states && k < r->bytes && !found; k++)
        found = array->states[offset + k] ? origin_of_byte(r, array, offset + k, lane) : 0;
    for (size_t word = 0; word < words_in(r->bytes); word++) {
        old->words[word].lane[lane] = before[word];
        payload_set_taint(old, word, lane, (taint){found ? mask_of_bytes(r->bytes) : 0, found});
    }
    if (array->states)
        memset(array->states + offset, BYTE_DEFINED, r->bytes);
    origin left = found && !replaces ? found : given;
    return !left || bytes_mark_undefined(r, array, offset, r->bytes, lane, left);
}

bool memory_update(const memory_request *r, memory_change *change, const void *context,
                   bool replaces, payload *old) {
    span s;
    old->tainted = 0;
    charge_steps(r, WORDS_WRITTEN_A_STEP / 4);
    for (uint32_t rest = r->lanes; rest; rest &= ~s.lanes) {
        if (!locate(r, rest, &s))
            return false;
        if (!s.object)
            return machine_fault(r->on->of->machine, HAZARD_BOUNDS, r->in,
                                 "%s makes an atomic access to private memory",
                                 lane_phrase(r->on, (uint64_t)first_lane(rest)).text);
        if (!prepare_write(r, &s))
            return false;
        FOR_EACH_SET (lane, s.lanes)
            if (!update_lane(r, s.object, offset_of(&s, lane), lane, change, context, replaces,
                             old))
                return false;
        note_poll(r, &s, old);
    }
    return true;
}

bool memory_complete(const memory_request *r) {
    span s;
    for (uint32_t rest = r->lanes; rest; rest &= ~s.lanes) {
        if (!locate(r, rest, &s) ||
            (s.object && r->kind == ACCESS_ASYNC_READ && !races_end_read(r, &s)))
            return false;
        if (s.object && r->kind != ACCESS_ASYNC_READ)
            races_land_copy(r, &s);
    }
    return true;
}
