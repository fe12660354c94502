/* What timing needs to know of a device, and the means to empty its cache. */
#pragma once

#include "harness/worker/probe_kernel.h"

typedef struct {
    workbench *bench;
    probe_kernel sweep; /* reads a buffer; with a count of 0 it does nothing */
    pooled_buffer memory;

    const char *host_memory;
    double floor_ns;
    device_peaks peaks;
    bool ready;
} probes;

/* Builds and measures, the first time. */
bool probes_prepare(probes *p, tl_error *err);
/* Keeps a dozing card busy until its clock is up, for two seconds at most. */
bool probes_wake(probes *p, tl_error *err);
/* The size of the device's last-level cache, or a generous guess. */
size_t probes_cache_bytes(const probes *p);
/* Evicts everything by reading, which leaves no dirty line to be written back during a timed
 * launch. It appends a command, or on a device that shares the host's caches does it at once. */
void probes_flush(probes *p, command_list *commands);
