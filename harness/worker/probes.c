#include "harness/worker/probes.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/stats.h"
#include "harness/worker/sensors.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUESSED_GPU_CACHE = 64 << 20,
    MOST_HOST_CACHE = 32 << 20, /* a server's whole L3 is not one core's to use */
    CACHE_LINE = 64,
    HOST_STREAMS = 8,
    SWEEP_THREADS = 64,
    SWEEP_GROUPS = 8192,
    FLOOR_LAUNCHES = 32,
    FLOOR_SAMPLES = 9,
    WAKE_LAUNCHES = 64,
};
static const double MOST_WAKE_NS = 2e9;

size_t probes_cache_bytes(const probes *p) {
    const device_info *info = &p->bench->dev->info;
    if (info->on_cpu)
        return info->cache > 0 ? (size_t)MIN(info->cache, MOST_HOST_CACHE) : MOST_HOST_CACHE;
    /* APIs disagree on which cache they report, so a small figure is not believed. */
    return (size_t)MIN(MAX(info->cache, GUESSED_GPU_CACHE), info->max_range / 2);
}

bool probes_wake(probes *p, tl_error *err) {
    double until = clock_ns() + MOST_WAKE_NS, unused = 0;
    while (p->sweep.function && sensors_card_dozes()) {
        if (!probe_time(p->bench, &p->sweep, SWEEP_GROUPS, WAKE_LAUNCHES, &unused, 1, err))
            return false;
        if (clock_ns() > until)
            sensors_accept_clock();
    }
    return true;
}

static bool prepare_device(probes *p, size_t bytes, tl_error *err) {
    double samples[FLOOR_SAMPLES] = {0};
    if (!probe_build(p->bench->dev, "sweep.tl", DTYPE_F32, SWEEP_THREADS, &p->sweep, err) ||
        !pool_take(&p->bench->pool, bytes, &p->memory, err))
        return false;
    buffer_range all = {p->memory.buffer, 0, bytes};
    probe_set_args(&p->sweep, all, all, bytes / (4 * sizeof(float)));
    bool ok = probe_fill(p->bench, all, err) && probes_wake(p, err);
    probe_set_args(&p->sweep, all, all, 0);
    ok = ok && probe_time(p->bench, &p->sweep, 1, FLOOR_LAUNCHES, samples, FLOOR_SAMPLES, err);
    p->floor_ns = stats_summarise(samples, FLOOR_SAMPLES).median;
    probe_set_args(&p->sweep, all, all, bytes / (4 * sizeof(float)));
    return ok;
}

bool probes_prepare(probes *p, tl_error *err) {
    const device_info *info = &p->bench->dev->info;
    size_t bytes = 2 * probes_cache_bytes(p) / 256 * 256;
    if (p->ready)
        return true;
    if (info->on_cpu && !p->host_memory)
        p->host_memory = memset(xmalloc(bytes), 1, bytes);
    sensors_prepare(info);
    p->ready = !(info->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE)) ||
               prepare_device(p, info->on_cpu ? 256 : bytes, err);
    return p->ready;
}

/* In several streams at once, because a core fetches ahead only so far in each. */
static void read_lines(void *context, int64_t first, int64_t end) {
    const volatile char *memory = context;
    int64_t stream = CEIL_DIV(end - first, HOST_STREAMS * CACHE_LINE) * CACHE_LINE;
    for (int64_t offset = 0; offset < stream; offset += CACHE_LINE)
        for (int64_t i = first + offset; i < end; i += stream)
            (void)memory[i];
}

void probes_flush(probes *p, command_list *commands) {
    if (p->host_memory)
        parallel_for((int64_t)(2 * probes_cache_bytes(p) / 256 * 256), 1 << 18, read_lines,
                     (void *)p->host_memory);
    else
        ARRAY_PUSH(commands, probe_command(&p->sweep, SWEEP_GROUPS));
}
