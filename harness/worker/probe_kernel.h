/* The worker's own kernels, in harness/worker/probe_kernels/. Each takes two buffers and a count.
 */
#pragma once

#include "harness/worker/loaded_job.h"

typedef struct {
    device_function *function;
    uint32_t threads;
    bool on_host; /* in a group */
    launch_arg args[3];
} probe_kernel;

bool probe_build(device *dev, const char *file_name, dtype type, uint32_t threads,
                 probe_kernel *out, tl_error *err);
/* Commands that were made earlier get these arguments too. */
void probe_set_args(probe_kernel *k, buffer_range from, buffer_range to, size_t count);
command probe_command(const probe_kernel *k, uint64_t groups);
/* Fills the range with positive f32s under 1, as the kernels expect. They are random, for a card
 * may compress equal ones in its memory and its cache. */
bool probe_fill(workbench *bench, buffer_range range, tl_error *err);
/* The time of one launch in each of `count` batches of `launches`. */
bool probe_time(workbench *bench, const probe_kernel *k, uint64_t groups, size_t launches,
                double *samples, size_t count, tl_error *err);
