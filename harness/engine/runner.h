/* A runner: one device, its worker, and what has been built there. A worker that dies is started
 * again by the next call that needs it. One thread uses a runner at a time. */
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

typedef struct runner {
    device_info info;
    char id[32]; /* "opencl:1" */
    open_options options;
    const sanitizer_tool *tool; /* or NULL */
    bool keeps_times;           /* so they must be as steady as can be */
    bool takes_any_context;     /* choosing one has failed */
    bool opened, probed;
    int failed_starts;
    worker_client worker;
    shared_memory outputs;
    uint64_t mapped[SET_COUNT]; /* the serials of what the worker has */
    ARRAY(built_function *) functions;

    struct runner *parent; /* of a private runner: the device's own; else NULL */
    const kernel *owner;   /* of a private runner; NULL for the one of built-in Python */
    digest builds;         /* the only ones that it takes, where builds clash; or zeros */
    ARRAY(struct runner *) private_runners;
    struct runner *other_width; /* of a simulated device, once it was needed */
    const kernel *stateful;     /* the latest that a new worker has shown to keep state */
    bool holds_much;            /* its worker keeps large buffers */
    bool varies_data; /* a user's kernel is in the run, so all are timed on changing inputs */
} runner;

runner *runner_new(const char *backend_name, int index, open_options options,
                   const sanitizer_tool *tool);
void runner_free(runner *on);

/* The runner in which `k` runs on the device of `l`. A user's host or Python code gets a private
 * one, for a process has one module or library of each name, and such code can reach all that is in
 * it.
 */
runner *runner_for_kernel(runner *on, const kernel *k);
/* In place of that one, where the builds of `k` clash: the runner for those with this digest. */
runner *runner_for_builds(runner *on, const kernel *k, digest builds);
/* How many functions have been built where `k` runs on this device. */
size_t runner_count_functions(runner *on, const kernel *k);
static inline runner *runner_of_device(runner *on) {
    return on->parent ? on->parent : on;
}
/* For a simulated device: a runner of its own on the one with the other size of subgroup. */
runner *runner_other_width(runner *on);
/* Has the device's other workers give up their large buffers. */
void runner_make_room(runner *on);
/* Keeps the device's other workers off the cores, where their idle threads may spin, until
 * runner_wake_all. */
void runner_pause_others(runner *on);
void runner_wake_all(runner *on);
/* Ends all of the device's workers. */
void runner_stop_all(runner *on);

/* Starts the worker and lists its backend's devices (MAX_DEVICES at most) without opening one. */
bool runner_list(runner *on, device_info *devices, size_t *count, tl_error *err);
/* Makes sure that a worker is running with the device open. */
bool runner_open(runner *on, tl_error *err);
/* Has the open worker get ready to time, once. */
bool runner_probe(runner *on, tl_error *err);
/* Ends the worker; gently, if what it prints on the way out matters. */
void runner_stop(runner *on, bool gently);

/* Builds, or finds what was built before. A runner that was never opened compiles for its arch.
 * `compile_ns` grows by the time that this call spent compiling. */
built_function *runner_build(runner *on, const kernel *k, const build_spec *build, dtype type,
                             double *compile_ns);
bool runner_share(runner *on, tensor_set role, const shared_memory *memory, tl_error *err);
/* Like worker_call. After ERROR_LOST the worker is stopped, whoever noticed. */
bool runner_call(runner *on, message_type type, const void *body, size_t length, double seconds,
                 void *reply, size_t reply_bytes, tl_error *err);
/* True if the driver's cache had damaged entries. They are gone, and failed builds forgotten. */
bool runner_mend_cache(runner *on);
