#include "backends/sim/machine/flights.h"

#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/memory.h"

#include <string.h>

void flight_begin(const memory_request *request, queue_kind queue) {
    subgroup *s = request->on->of;
    ARRAY_PUSH(&s->flights, (flight){*request, *request->low, .queue = queue});
    flight *added = &s->flights.items[s->flights.count - 1];
    if (request->high)
        added->high = *request->high;
    memcpy(added->batches, s->batches[queue], sizeof(added->batches));
}

void flights_commit(subgroup *s, queue_kind queue, uint32_t lanes) {
    FOR_EACH_SET (lane, lanes)
        s->batches[queue][lane]++;
}

static uint32_t due_lanes(const subgroup *s, const flight *f, uint32_t lanes, int64_t pending) {
    int actor = f->request.actor;
    uint32_t due = 0;
    FOR_EACH_SET (lane, lanes & (actor == EACH_LANE ? f->request.lanes : 1U << actor))
        due |= (uint32_t)(s->batches[f->queue][lane] - f->batches[lane] > pending) << lane;
    return due && actor != EACH_LANE ? f->request.lanes : due;
}

static bool complete(subgroup *s, queue_kind queue, uint32_t lanes, int64_t pending,
                     uint32_t bulk_time) {
    size_t kept = 0;
    bool ok = true;
    for (flight *f = s->flights.items; f < s->flights.items + s->flights.count; f++) {
        memory_request request = f->request;
        request.lanes = ok && f->queue == queue ? due_lanes(s, f, lanes, pending) : 0;
        request.low = &f->low;
        request.high = request.high ? &f->high : NULL;
        if (bulk_time)
            request.kind = ACCESS_BULK, request.time = bulk_time;
        ok = ok && memory_complete(&request);
        f->request.lanes &= ~request.lanes;
        if (f->request.lanes && &s->flights.items[kept++] != f)
            s->flights.items[kept - 1] = *f;
    }
    s->flights.count = kept;
    return ok;
}

bool flights_wait(subgroup *s, queue_kind queue, uint32_t lanes, uint32_t pending) {
    return !s->flights.count || complete(s, queue, lanes, pending, 0);
}

bool flights_hand_over(subgroup *s, uint32_t lanes, order_token *token) {
    uint32_t time = ++s->machine->now;
    *token = bulk_token(s->machine, time);
    return !s->flights.count || complete(s, QUEUE_COPIES, lanes, -1, time);
}
