#include "backends/sim/machine/async_races.h"

#include "backends/sim/machine/cells.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/read_log.h"
#include "backends/sim/machine/stamps.h"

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
    stamp reader = stamp_of(r, acting_lane(r, (uint64_t)first_lane(s->lanes)));
    if (c)
        return machine_fault(m, HAZARD_ASYNC, &m->program->code.items[c->write.at],
                             "%s overwrites %s while it is still being read: %s began that at %s, "
                             "and has not waited for it",
                             thread_phrase(m, c->write.group, c->write.thread).text,
                             element_phrase(&s->object->facts, offset, r->in).text,
                             thread_phrase(m, reader.group, reader.thread).text,
                             place_phrase(m, r->in).text);
    if (s->object->tracks_reads)
        read_log_add(r, s);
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
