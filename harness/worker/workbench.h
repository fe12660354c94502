/* A worker's device, and running commands on it under the watchdog. */
#pragma once

#include "harness/worker/guarded.h"

/* What all loaded jobs of a worker share. */
typedef struct {
    device *dev;
    buffer_pool pool;
    ARRAY(device_function *) functions;
    char *mapped[SET_COUNT];
    size_t mapped_bytes[SET_COUNT];
    uint64_t serials; /* given out so far */
} workbench;

/* How to run a list of commands; the first three are as in `batch`. */
typedef struct {
    size_t first_timed;
    bool hold;
    uint64_t serial;
    double timeout_s; /* if they outlast it, the watchdog ends the process. 0: no limit */
    simulation_terms simulation;
} batch_terms;

/* Runs the commands and empties the list. */
bool bench_run(workbench *bench, command_list *commands, batch_terms terms, batch_result *outcome,
               tl_error *err);
/* Runs commands that launch no kernel, if `ok`, and frees the list. */
bool bench_finish(workbench *bench, command_list *commands, bool ok, tl_error *err);
/* The first of `count` consecutive serials that no batch has had. */
uint64_t bench_new_serials(workbench *bench, size_t count);
