/* A batch that calls a host function, which may use any stream. Fences order that work against the
 * batch's own commands and its clock. Where the driver has none, the host waits instead. */
#include "backends/shared/stream/stream.h"
#include "base/clock.h"

typedef struct {
    stream_device *dev;
    bool has_fences;
    int status; /* the first that was not 0; nothing more is queued after it */
} queue;

static void fence(queue *q) {
    if (!q->status)
        q->status = q->has_fences ? q->dev->vendor->fence(q->dev) : q->dev->vendor->finish_device();
}

static void record(queue *q, gpu_handle event) {
    if (!q->status)
        q->status = q->dev->api->event_record(event, q->dev->stream);
}

/* The clock is read after the stream's own work, after all work, and after one more fence. */
static bool enqueue_all(queue *q, const batch *work, tl_error *err) {
    stream_device *dev = q->dev;
    patch_makers makers = stream_patch_makers(dev);
    bool after_call = false;
    for (size_t i = 0; i < work->count && !q->status; i++) {
        bool is_call = host_function_of(&work->commands[i]);
        if (i == work->first_timed) {
            fence(q);
            record(q, dev->start);
        }
        if (is_call != after_call || i == work->first_timed)
            fence(q);
        if (i == work->first_timed)
            record(q, dev->begun);
        if (is_call && !q->status &&
            !host_call(&dev->base, &work->commands[i].launch, &makers, dev->stream, err))
            return false;
        if (!is_call && !q->status)
            q->status = stream_enqueue(dev, work, i, i + 1);
        after_call = is_call;
    }
    record(q, dev->stop);
    fence(q);
    record(q, dev->all_done);
    return true;
}

/* From `start` to `all_done` there are two fences, and the first shows what one takes. Beyond their
 * cost and its jitter, what remains is work in other streams. */
static int read_clock(const stream_device *dev, double late_ns, double *elapsed_ns) {
    const double jitter_ms = 0.01;
    float fence_ms = 0, own_ms = 0, after_ms = 0;
    int status = dev->api->event_elapsed(&fence_ms, dev->start, dev->begun);
    if (!status)
        status = dev->api->event_elapsed(&own_ms, dev->begun, dev->stop);
    if (!status)
        status = dev->api->event_elapsed(&after_ms, dev->stop, dev->all_done);
    *elapsed_ns = 1e6 * (own_ms + (after_ms > 2 * fence_ms + jitter_ms ? after_ms : 0)) + late_ns;
    return status;
}

/* A thread of the function's may queue work behind the last event. That is timed on the host, as
 * the wait for the device beyond what a wait for an idle one takes. */
static double wait_for_late_work(stream_device *dev) {
    const double jitter_ns = 50e3;
    double waits_ns[2] = {0};
    if (dev->api->event_finish(dev->all_done)) /* the caller's own wait reports any fault */
        return 0;
    for (size_t i = 0; i < COUNT_OF(waits_ns); i++) {
        double began_ns = clock_ns();
        dev->vendor->finish_device();
        waits_ns[i] = clock_ns() - began_ns;
    }
    return waits_ns[0] > waits_ns[1] + jitter_ns ? waits_ns[0] - waits_ns[1] : 0;
}

bool stream_run_host(stream_device *dev, const batch *work, batch_result *result, tl_error *err) {
    const stream_vendor *vendor = dev->vendor;
    queue q = {dev, .has_fences = vendor->fence && !dev->sanitize && !vendor->fence(dev)};
    hold state;
    bool holding =
        work->hold && q.has_fences && stream_hold(dev, &host_function_in(work)->holds, &state);
    bool called = enqueue_all(&q, work, err);
    *result = (batch_result){.held = holding && hold_end(&state)};
    double late_ns = called && work->hold && !q.status ? wait_for_late_work(dev) : 0;
    tl_error late;
    bool finished = host_finish(work, called ? err : &late);
    /* A fault explains any other failure, so it comes first. */
    return stream_check(vendor, vendor->finish_device(), ERROR_LOST, "the launch faulted", err) &&
           called && finished &&
           stream_check(vendor, q.status, ERROR_FAILED, "cannot queue the batch", err) &&
           (work->first_timed >= work->count ||
            stream_check(vendor, read_clock(dev, late_ns, &result->elapsed_ns), ERROR_FAILED,
                         "cannot read the device's clock", err));
}
