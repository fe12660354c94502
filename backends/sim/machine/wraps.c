#include "backends/sim/machine/wraps.h"

#include "backends/sim/machine/findings.h"

#include <inttypes.h>

enum { LONGEST_STRIDE = 1 << 28, MOST_STRIDES = 1 << 20 };

/* A right kernel may go over one of several equal parts again, such as a row. */
static bool may_be_part(int64_t bytes, int64_t period, int64_t stride) {
    int64_t parts = (bytes + period / 2) / period;
    return parts > 1 && imaxabs(bytes - parts * period) <= parts * stride;
}

bool wraps_check(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    const array_facts *array = &s->object->facts;
    if (array->bytes <= UINT32_MAX)
        return true;
    uint64_t lane = (uint64_t)first_lane(s->lanes);
    uint64_t walk = key_of_pair(key_of_pair(r->on->of->group->serial, thread_of(r->on, lane)),
                                key_of_pair(array->address, r->in->position));
    uint64_t *latest = number_map_place(&m->latest_offsets, walk); /* from 1 */
    int64_t before = (int64_t)*latest - 1, offset = offset_of(s, lane);
    int64_t stride = (uint32_t)(offset - before), meant = before + stride;
    *latest = (uint64_t)offset + 1;
    if (before < 0 || !stride || stride > LONGEST_STRIDE)
        return true;
    uint64_t step = key_of_pair(walk, (uint64_t)stride);
    if (offset == meant && m->strides_taken.count < MOST_STRIDES)
        *number_map_place(&m->strides_taken, step) = 1;
    if (offset >= meant || meant >= (int64_t)array->bytes ||
        !number_map_get(&m->strides_taken, step) ||
        may_be_part((int64_t)array->bytes, meant - offset, stride))
        return true;
    return machine_fault(m, HAZARD_BOUNDS, r->in,
                         "an offset wraps round: %s %s %s, where its stride leads to %s\n"
                         "that is just %" PRId64 " GiB too early, so it has overflowed 32 bits",
                         lane_phrase(r->on, lane).text,
                         access_is_read(r->kind) ? "reads" : "writes",
                         element_phrase(array, offset, r->in).text,
                         element_phrase(array, meant, r->in).text, (meant - offset) >> 30);
}
