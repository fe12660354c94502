/* A lane: one device, its worker, and what has been built there. A worker that dies is started
 * again by the next call that needs it. One thread uses a lane at a time. */
#pragma once

#include "harness/engine/worker_client.h"

typedef struct {
    digest key;
    bool loaded;           /* in the running worker */
    bool failed, reported; /* a failure is remembered, so that it is compiled and told once */
    bool launched;
    build_reply reply;
    tl_error error;
    text log;
} built_function;

typedef struct lane {
    device_info info;
    char id[32]; /* "opencl:1" */
    open_options options;
    const sanitizer_tool *tool; /* or NULL */
    bool keeps_times;           /* so they must be as steady as can be */
    bool takes_any_context;     /* choosing one has failed */
    bool opened, probed;
    int failed_starts;
    worker_client worker;
    shared_region outputs;
    uint64_t mapped[REGION_COUNT]; /* the serials of what the worker has */
    ARRAY(built_function *) functions;

    struct lane *parent; /* of a private lane: the device's own; else NULL */
    const kernel *owner; /* of a private lane */
    ARRAY(struct lane *) private_lanes;
    bool holds_much;  /* its worker keeps large buffers */
    bool varies_data; /* a user's kernel is in the run, so all are timed on changing inputs */
} lane;

lane *lane_new(const char *backend_name, int index, open_options options,
               const sanitizer_tool *tool);
void lane_free(lane *l);

/* The lane in which `k` runs on the device of `l`. A user's host or Python code gets a private one,
 * for a process has one module or library of each name, and such code can reach all that is in it.
 */
lane *lane_for_kernel(lane *l, const kernel *k);
static inline lane *lane_of_device(lane *l) {
    return l->parent ? l->parent : l;
}
/* Has the device's other workers give up their large buffers. */
void lane_make_room(lane *l);
/* Keeps the device's other workers off the cores, where their idle threads may spin, until
 * lane_wake_all. */
void lane_pause_others(lane *l);
void lane_wake_all(lane *l);
/* Ends all of the device's workers. */
void lane_stop_all(lane *l);

/* Starts the worker and lists its backend's devices (MAX_DEVICES at most) without opening one. */
bool lane_list(lane *l, device_info *devices, size_t *count, tl_error *err);
/* Makes sure that a worker is running with the device open. */
bool lane_open(lane *l, tl_error *err);
/* Has the open worker get ready to time, once. */
bool lane_probe(lane *l, tl_error *err);
/* Ends the worker; gently, if what it prints on the way out matters. */
void lane_stop(lane *l, bool gently);

/* Builds, or finds what was built before. A lane that was never opened compiles for its arch.
 * `compile_ns` grows by the time that this call spent compiling. */
built_function *lane_build(lane *l, const kernel *k, const build_spec *build, dtype type,
                           double *compile_ns);
bool lane_share(lane *l, region_role role, const shared_region *memory, tl_error *err);
/* Like worker_call. After ERROR_LOST the worker is stopped, whoever noticed. */
bool lane_call(lane *l, message_type type, const void *body, size_t length, double seconds,
               void *reply, size_t reply_bytes, tl_error *err);
/* True if the driver's cache had damaged entries. They are gone, and failed builds forgotten. */
bool lane_mend_cache(lane *l);
