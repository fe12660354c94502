#include "backends/sim/machine/flights.h"

#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/knowledge.h"
#include "backends/sim/machine/memory.h"

#include <string.h>

void flight_begin(const memory_request *request, queue_kind queue) {
    subgroup *s = request->on->of;
    ARRAY_PUSH(&s->flights, (flight){*request, *request->low, .queue = queue});
    flight *added = &s->flights.items[s->flights.count - 1];
    if (request->high)
        added->high = *request->high;
    memcpy(added->batches, s->batches[queue] + request->on->lane_shift, sizeof(added->batches));
}

void flights_commit(bank *b, queue_kind queue, uint32_t lanes) {
    FOR_EACH_SET (lane, lanes)
        b->of->batches[queue][(uint64_t)b->lane_shift + lane]++;
}

void flights_commit_to_events(bank *b, uint32_t lanes, row *events) {
    subgroup *s = b->of;
    const uint32_t *open = s->batches[QUEUE_COPIES] + b->lane_shift;
    FOR_EACH_SET (lane, lanes)
        events->lane[lane] = events->lane[lane] ? events->lane[lane] : open[lane] + 1;
    for (flight *f = s->flights.items; f < s->flights.items + s->flights.count; f++)
        FOR_EACH_SET (lane, f->queue == QUEUE_COPIES && f->request.on == b ? lanes : 0)
            if (f->batches[lane] == open[lane])
                f->batches[lane] = events->lane[lane] - 1;
    flights_commit(b, QUEUE_COPIES, lanes);
}

/* Each lane waits for its event, if there are `events`; else for all but `pending` batches. */
typedef struct {
    queue_kind queue;
    uint32_t lanes;
    int64_t pending;
    const row *events;
} awaited;

static uint32_t due_lanes(const bank *b, const flight *f, const awaited *what) {
    const uint32_t *batches = b->of->batches[f->queue] + b->lane_shift;
    int actor = f->request.actor;
    uint32_t due = 0;
    FOR_EACH_SET (lane, what->lanes & (actor == EACH_LANE ? f->request.lanes : 1U << actor))
        due |= (uint32_t)(what->events ? what->events->lane[lane] == f->batches[lane] + 1
                                       : batches[lane] - f->batches[lane] > what->pending)
               << lane;
    return due && actor != EACH_LANE ? f->request.lanes : due;
}

static bool complete(bank *b, awaited what, uint32_t bulk_time) {
    subgroup *s = b->of;
    size_t kept = 0;
    bool ok = true;
    for (flight *f = s->flights.items; f < s->flights.items + s->flights.count; f++) {
        memory_request request = f->request;
        request.lanes =
            ok && f->queue == what.queue && request.on == b ? due_lanes(b, f, &what) : 0;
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

bool flights_wait(bank *b, queue_kind queue, uint32_t lanes, uint32_t pending) {
    return !b->of->flights.count || complete(b, (awaited){queue, lanes, .pending = pending}, 0);
}

bool flights_wait_for_events(bank *b, uint32_t lanes, const row *events) {
    return !b->of->flights.count ||
           complete(b, (awaited){QUEUE_COPIES, lanes, .events = events}, 0);
}

bool flights_check_end(const subgroup *s, uint64_t lanes) {
    for (size_t i = 0; i < s->flights.count; i++) {
        const memory_request *r = &s->flights.items[i].request;
        uint32_t ending = r->lanes & bank_lanes(r->on, lanes);
        if (ending && r->in->is_group_copy)
            return machine_fault(
                s->machine, HAZARD_ASYNC, r->in,
                "%s ends without having waited for this asynchronous copy\nuntil wait_group_events "
                "has had its event, a copy may still read its source, and may never arrive",
                lane_phrase(r->on, (uint64_t)first_lane(ending)).text);
    }
    return true;
}

bool flights_hand_over(bank *b, uint32_t lanes, order_token *token) {
    uint32_t time = ++b->of->machine->now;
    *token = bulk_token(b->of->machine, time);
    return !b->of->flights.count ||
           complete(b, (awaited){QUEUE_COPIES, lanes, .pending = -1}, time);
}
