#include "backends/sim/machine/read_log.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/stamps.h"

#include <string.h>

enum { LONGEST_LOG = 4096 };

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

void read_log_empty(machine *m, memory_object *array) {
    for (size_t i = 0; i < array->log.count; i++)
        enter_read(m, array, &array->log.items[i]);
    array->log.count = 0;
    array->logged = (byte_range){0};
}

void read_log_add(const memory_request *r, const span *s) {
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
    range_widen(&array->logged, s, r->bytes);
    if (!array->owner || array->log.count >= LONGEST_LOG)
        read_log_empty(m, array);
}
