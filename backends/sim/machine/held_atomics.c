#include "backends/sim/machine/held_atomics.h"

#include "backends/sim/machine/conflicts.h"
#include "backends/sim/machine/stamps.h"

#include <stdlib.h>
#include <string.h>

/* Each access searches them all, and a few suffice to spoil a result. */
enum { MOST_HELD = 512, MOST_OF_AN_INSTRUCTION = 128 };

#define FOR_EACH_HELD(h, m)                                                                        \
    for (held_atomic *h = (m)->held.items; h < (m)->held.items + (m)->held.count; h++)

/* The oldest first, which keeps the order of one thread's at one place. */
static bool land_due(machine *m) {
    size_t kept = 0, count = m->held.count;
    FOR_EACH_HELD (h, m) {
        if (!h->is_due) {
            m->held.items[kept++] = *h;
            continue;
        }
        h->effect.apply(h->in, &h->effect, h->place);
        --*number_map_place(&m->held_counts, h->in->position);
        m->has_changed = true;
    }
    m->held.count = kept;
    return kept < count;
}

static bool overlaps(const held_atomic *h, const unsigned char *place, size_t bytes) {
    return (uintptr_t)h->place < (uintptr_t)place + bytes &&
           (uintptr_t)place < (uintptr_t)h->place + h->in->bytes;
}

static bool is_own(const held_atomic *h, const memory_request *r, uint64_t lane,
                   const unsigned char *place) {
    return h->place == place && h->in->bytes == r->bytes &&
           h->made.group == r->on->of->group->serial && h->made.thread == acting_thread(r, lane);
}

static bool is_visible(machine *m, const held_atomic *h, const viewpoint *view) {
    return (h->is_fenced_nearby && share_cluster(m->program, h->made.group, view->group)) ||
           order_knows(&m->order, view, h->made);
}

/* A signal may be missed too, while others poll it. But the data comes before its signal. */
static void note_miss(machine *m, held_atomic *h, const memory_request *r) {
    h->is_awaited |= r->in->result_count != 0;
    if (!h->signal || h->in == r->in || (m->early_signal && m->missed_number <= h->number))
        return;
    m->contended_atomic = h->in, m->contending_program = m->program;
    m->early_signal = h->signal;
    m->missed_number = h->number;
}

/* A store makes its cell forget what earlier signals told, so none of them may land after it. */
static void meet(held_atomic *h, const memory_request *r, const span *s, uint64_t lane) {
    machine *m = r->on->of->machine;
    const unsigned char *place = s->object->data + offset_of(s, lane);
    bool is_store = !access_is_read(r->kind) && !is_atomic(r->kind);
    if (h->is_due || !overlaps(h, place, r->bytes) ||
        (!is_store && held_wants(r) && is_own(h, r, lane, place)))
        return;
    viewpoint view = view_for(r, s->object, lane);
    h->is_due = is_store || is_visible(m, h, &view);
    if (!h->is_due)
        note_miss(m, h, r);
}

/* One line's updates of one array are all data, as in an unrolled loop. */
static bool may_announce(const memory_request *r, const span *s, const held_atomic *h) {
    return h->made.group == r->on->of->group->serial &&
           (h->in->place != r->in->place || !overlaps(h, s->object->data, s->object->facts.bytes));
}

void held_land_before(const memory_request *r, const span *s, uint32_t lanes) {
    machine *m = r->on->of->machine;
    const unsigned char *first = s->object->data + s->base + s->from_base.least;
    size_t stretch = (size_t)((int64_t)s->from_base.most - s->from_base.least) + r->bytes;
    bool signals = is_signal(r->kind) && !access_is_read(r->kind), is_any_due = false;
    FOR_EACH_HELD (h, m) {
        if (overlaps(h, first, stretch)) {
            FOR_EACH_SET (lane, lanes)
                meet(h, r, s, lane);
            is_any_due |= h->is_due;
        } else if (signals && !h->signal && may_announce(r, s, h)) {
            h->signal = r->in;
        }
    }
    if (is_any_due)
        land_due(m);
}

/* Another kind of update of a place overtakes what is held there, as an addition does a clearing.
 */
bool held_take(const memory_request *r, uint64_t lane, unsigned char *place, held_effect effect) {
    machine *m = r->on->of->machine;
    bool takes = m->held.count < MOST_HELD &&
                 number_map_get(&m->held_counts, r->in->position) < MOST_OF_AN_INSTRUCTION;
    bool has_own = false;
    FOR_EACH_HELD (h, m) {
        if (is_own(h, r, lane, place))
            has_own = true;
        else if (h->in != r->in && overlaps(h, place, r->bytes))
            takes = false;
    }
    if (takes) {
        ++*number_map_place(&m->held_counts, r->in->position);
        ARRAY_PUSH(&m->held, (held_atomic){r->in, place, effect, stamp_of(r, acting_lane(r, lane)),
                                           .number = m->held_so_far++});
    } else if (has_own) {
        FOR_EACH_HELD (h, m)
            h->is_due = is_own(h, r, lane, place);
        land_due(m);
    }
    return takes;
}

void held_fence(subgroup *s, uint64_t lanes, access_scope scope) {
    machine *m = s->machine;
    FOR_EACH_SET (lane, m->held.count ? lanes : 0) {
        viewpoint view = view_of(s, lane, ORDERS_GLOBAL);
        FOR_EACH_HELD (h, m) {
            if (!h->is_due && order_knows(&m->order, &view, h->made)) {
                h->is_due = scope == SCOPE_DEVICE;
                h->is_fenced_nearby = true;
            }
        }
    }
    land_due(m);
}

bool held_by_group(const machine *m, const group *g) {
    FOR_EACH_HELD (h, m)
        if (h->made.group == g->serial)
            return true;
    return false;
}

bool held_land_awaited(machine *m) {
    FOR_EACH_HELD (h, m)
        h->is_due = h->is_awaited;
    return land_due(m);
}

void held_land_all(machine *m) {
    FOR_EACH_HELD (h, m)
        h->is_due = true;
    land_due(m);
}

void held_close(machine *m) {
    held_land_all(m);
    free(m->held.items);
    memset(&m->held, 0, sizeof(m->held));
    number_map_free(&m->held_counts);
}
