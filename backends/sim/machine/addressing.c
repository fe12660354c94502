#include "backends/sim/machine/addressing.h"

#include "backends/sim/machine/pages.h"
#include "backends/sim/machine/taint.h"

#include <inttypes.h>

bool request_of(bank *b, const instruction *in, uint32_t lanes, access_kind kind,
                memory_request *out) {
    operand address = in->sources[0];
    const row *low = b->rows + address.slot;
    *out = (memory_request){.on = b,
                            .in = in,
                            .kind = kind,
                            .space = in->space,
                            .low = low,
                            .high = address.bits > 32 && in->space != SPACE_SHARED ? low + 1 : NULL,
                            .offset = in->offset,
                            .lanes = lanes,
                            .bytes = in->bytes,
                            .align = in->bytes,
                            .actor = EACH_LANE};
    return !maybe_tainted(b, address, lanes) ||
           require_defined(b, in, address, lanes, "makes an address");
}

static phrase actor_phrase(const memory_request *r, int lane) {
    return lane_phrase(r->on, (uint64_t)(r->actor == EACH_LANE ? lane : r->actor));
}

static const char *verb_of(const memory_request *r) {
    return access_is_read(r->kind) ? "reads" : "writes";
}

static bool is_wild(const memory_request *r, int lane, uint64_t address) {
    enum { NEAR_NULL = 1 << 30 };
    return machine_fault(r->on->of->machine, HAZARD_BOUNDS, r->in, "%s %s %s (0x%" PRIx64 ")",
                         actor_phrase(r, lane).text, verb_of(r),
                         address < NEAR_NULL && r->space != SPACE_SHARED
                             ? "through a null pointer"
                             : "at an address that lies in no buffer or array of its kind",
                         address);
}

static memory_object *array_around(const grid *launched, group *g, uint32_t offset) {
    for (memory_object *array = g->shared; array < g->shared + launched->shared.count; array++)
        if (offset - array->facts.address % SHARED_MIDDLE < array->facts.bytes)
            return array;
    return NULL;
}

static bool find_shared(const memory_request *r, int lane, uint32_t address, span *out) {
    machine *m = r->on->of->machine;
    group *g = r->on->of->group;
    uint32_t rank = address >> SHARED_RANK_SHIFT, within = address % (1U << SHARED_RANK_SHIFT);
    uint32_t number = within >> SHARED_ARRAY_SHIFT;
    if (rank > g->cluster->count || number > m->grid->shared.count)
        return is_wild(r, lane, address);
    g = rank ? &g->cluster->groups[rank - 1] : g;
    if (!g->live_threads)
        return machine_fault(
            m, HAZARD_RACE, r->in,
            "%s %s the shared memory of another group of its cluster, which has "
            "ended\nthat group must wait at a barrier of the cluster before it ends",
            actor_phrase(r, lane).text, verb_of(r));
    out->object =
        number ? &g->shared[number - 1] : array_around(m->grid, g, within % SHARED_MIDDLE);
    if (!out->object)
        return is_wild(r, lane, address);
    out->base =
        number ? (int64_t)within - (int64_t)out->object->facts.address
               : (int64_t)(within % SHARED_MIDDLE - out->object->facts.address % SHARED_MIDDLE);
    return true;
}

static bool find_array(const memory_request *r, int lane, uint64_t address, span *out) {
    machine *m = r->on->of->machine;
    window_kind kind = window_kind_of(address);
    uint32_t index = window_index_of(address);
    bool may_be_global = r->space != SPACE_LOCAL;
    out->object = NULL;
    out->private = NULL;
    if (r->space == SPACE_SHARED)
        return find_shared(r, lane, (uint32_t)address, out);
    if (!r->space && address >> 32 == window_address(WINDOW_SHARED, 0) >> 32)
        return find_shared(r, lane, (uint32_t)address, out);
    if (kind == WINDOW_PRIVATE && r->space != SPACE_GLOBAL && index < m->program->privates.count) {
        out->private = &m->program->privates.items[index];
        out->base = (int64_t)(address - out->private->address);
        return true;
    }
    if (kind == WINDOW_BUFFER && may_be_global && index < m->buffers.count)
        out->object = &m->buffers.items[index];
    else if (kind == WINDOW_VARIABLE && index < m->program->variables.count)
        out->object = &m->variables[index];
    if (!out->object || !out->object->data)
        return is_wild(r, lane, address);
    out->base = (int64_t)(address - out->object->facts.address);
    return true;
}

static array_facts facts_of_span(const span *s) {
    return s->object ? s->object->facts : facts_of_array(s->private);
}

static bool is_outside(const memory_request *r, int lane, const span *s) {
    array_facts array = facts_of_span(s);
    int64_t end = (int64_t)array.bytes, offset = s->base < 0 ? s->base : MAX(s->base, end);
    int bits = array.element_bits ? array.element_bits : MAX(TYPES[r->in->type].bits, 8);
    bool counts_elements =
        array.name && (array.element_bits || (r->in->type && end * 8 % bits == 0));
    bool is_far = offset < INT32_MIN / 2 || offset - end > INT32_MAX / 2;
    int64_t size = counts_elements ? end * 8 / bits : end;
    return machine_fault(
        r->on->of->machine, HAZARD_BOUNDS, r->in,
        "%s %s %s%s%s of %s, which has %" PRId64 " %s%s%s%s", actor_phrase(r, lane).text,
        verb_of(r), array.name ? element_phrase(&array, offset, r->in).text : "",
        array.name ? ", " : "", offset < 0 ? "before the start" : "past the end",
        array_phrase(&array).text, size, counts_elements ? "element" : "byte", size == 1 ? "" : "s",
        s->base >= 0 && s->base < end ? "\nthe access starts inside it, and is too wide" : "",
        is_far ? "\nthat is so far off that an index has probably overflowed 32 bits" : "");
}

static bool is_misaligned(const memory_request *r, const span *s, uint64_t address) {
    array_facts array = facts_of_span(s);
    FOR_EACH_SET (lane, s->lanes) {
        uint64_t own = address + (uint64_t)(int64_t)s->from_base.at[lane];
        if (own % r->align)
            return machine_fault(r->on->of->machine, HAZARD_MISALIGNED, r->in,
                                 "%s %s %u bytes at %s, which needs an address that is a multiple "
                                 "of %u; it is one of %u only",
                                 actor_phrase(r, (int)lane).text, verb_of(r), r->bytes,
                                 element_phrase(&array, offset_of(s, lane), r->in).text, r->align,
                                 1U << __builtin_ctzll(own));
    }
    return true;
}

static bool is_in_gap(const array_facts *array, int64_t offset) {
    for (const buffer_axis *axis = array->axes; axis < array->axes + array->axis_count; axis++) {
        if (offset / axis->step >= axis->count)
            return true;
        offset %= axis->step;
    }
    return false;
}

/* Even what was read there may not be written back, for the gaps hold another tensor. Reading is
 * allowed, and a use of what was read shows in the results, for it is poison. */
static bool spares_gaps(const memory_request *r, const span *s) {
    const array_facts *array = &s->object->facts;
    uint32_t element = (uint32_t)MAX(array->element_bits / 8, 1);
    FOR_EACH_SET (lane, s->lanes)
        for (uint32_t k = 0; k < r->bytes; k += element)
            if (is_in_gap(array, offset_of(s, lane) + k))
                return machine_fault(r->on->of->machine, HAZARD_BOUNDS, r->in,
                                     "%s writes %s, in a gap that the strides of %s leave%s",
                                     actor_phrase(r, (int)lane).text,
                                     element_phrase(array, offset_of(s, lane) + k, r->in).text,
                                     array_phrase(array).text,
                                     k ? "\nthe access starts at an element, and is too wide" : "");
    return true;
}

/* Those that are near the first, and in the same array of `room` bytes. */
static uint32_t lanes_inside(const memory_request *r, uint32_t lanes, const span *s, int64_t room) {
    uint32_t inside = 0;
    FOR_EACH_SET (lane, lanes) {
        int64_t away =
            (int64_t)(request_address(r, lane) - request_address(r, (uint64_t)first_lane(lanes)));
        if (away == (int32_t)away && s->base + away >= 0 && s->base + away + r->bytes <= room)
            inside |= 1U << lane;
    }
    return inside;
}

/* Elements under 32 bits can be updated only through their word, which a buffer's last shares with
 * nothing. A shader without narrow types must read and write them that way too. */
static size_t room_in(const array_facts *array, const memory_request *r) {
    bool is_read = access_is_read(r->kind),
         is_buffer = window_kind_of(array->address) == WINDOW_BUFFER;
    bool takes_words =
        r->on->of->machine->program->takes_whole_words || r->in->effect == EFFECT_ATOMIC;
    size_t room = array->bytes + (is_read ? array->spare_bytes : 0);
    return is_buffer && takes_words && r->bytes == 4 ? MAX(room, ROUND_UP(array->bytes, 4)) : room;
}

bool locate(const memory_request *r, uint32_t lanes, span *out) {
    const row_functions *rows = r->on->of->machine->rows;
    int first = first_lane(lanes);
    uint64_t address = request_address(r, (uint64_t)first);
    if (!find_array(r, first, address, out))
        return false;
    int64_t room = (int64_t)(out->object ? room_in(&out->object->facts, r) : out->private->bytes);
    if (out->base < 0 || out->base + r->bytes > room)
        return is_outside(r, first, out);
    lane_offsets *offsets = &out->from_base;
    if (!rows->find_offsets(r->low, r->high, first, lanes, offsets) ||
        out->base + offsets->least < 0 || out->base + offsets->most + r->bytes > room) {
        lanes = lanes_inside(r, lanes, out, room);
        rows->find_offsets(r->low, r->high, first, lanes, offsets);
    }
    out->lanes = lanes;
    if (((uint32_t)address | offsets->any_bits) & (r->align - 1))
        return is_misaligned(r, out, address);
    if (out->object && out->object->facts.axis_count && !access_is_read(r->kind) &&
        !spares_gaps(r, out))
        return false;
    if (out->private)
        out->base += (int64_t)(out->private->address % MOST_PRIVATE_BYTES);
    return !r->on->of->machine->terms.most_pages || !out->object || pages_note(r, out);
}
