/* The several workers of one device. */
#include "harness/engine/runner.h"

#include "base/host.h"

#include <signal.h>
#include <string.h>

enum { RELEASE_SECONDS = 120, LEAST_FREE_BYTES = 1 << 30 };

lane *lane_for_kernel(lane *l, const kernel *k) {
    l = lane_of_device(l);
    if (k->builtin || !language_is_host(k->source.language))
        return l;
    const kernel *owner = k->origin ? k->origin : k;
    for (size_t i = 0; i < l->private_lanes.count; i++)
        if (l->private_lanes.items[i]->owner == owner)
            return l->private_lanes.items[i];
    lane *own = lane_new(l->info.backend, l->info.index, l->options, l->tool);
    own->info = l->info;
    own->keeps_times = l->keeps_times;
    own->parent = l;
    own->owner = owner;
    ARRAY_PUSH(&l->private_lanes, own);
    return own;
}

/* The device's own lane for 0, then the private ones, then NULL. */
static lane *nth_lane(lane *l, size_t n) {
    l = lane_of_device(l);
    return !n ? l : n <= l->private_lanes.count ? l->private_lanes.items[n - 1] : NULL;
}

void lane_make_room(lane *l) {
    bool is_crowded = nth_lane(l, 2) && host_available_memory() < LEAST_FREE_BYTES;
    lane *other;
    for (size_t i = 0; (other = nth_lane(l, i)); i++) {
        tl_error lost; /* then its memory is free too */
        if (other == l)
            continue;
        if (other->holds_much) {
            lane_call(other, REQUEST_RELEASE, NULL, 0, RELEASE_SECONDS, NULL, 0, &lost);
            shared_region_free(&other->outputs);
            memset(other->mapped, 0, sizeof(other->mapped));
            other->holds_much = false;
        }
        if (is_crowded && other->parent)
            lane_stop(other, false);
    }
}

static void signal_worker(const lane *l, int which) {
    if (l->worker.pid)
        kill(-l->worker.pid, which);
}

void lane_pause_others(lane *l) {
    const lane *each;
    for (size_t i = 0; nth_lane(l, 1) && (each = nth_lane(l, i)); i++)
        signal_worker(each, each == l ? SIGCONT : SIGSTOP);
}

void lane_wake_all(lane *l) {
    const lane *each;
    for (size_t i = 0; nth_lane(l, 1) && (each = nth_lane(l, i)); i++)
        signal_worker(each, SIGCONT);
}

void lane_stop_all(lane *l) {
    lane *each;
    for (size_t i = 0; (each = nth_lane(l, i)); i++)
        lane_stop(each, false);
}
