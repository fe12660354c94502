#include "harness/worker/probes.h"

#include "base/embedded.h"
#include "base/parallel.h"
#include "base/stats.h"

#include <stdlib.h>
#include <string.h>

enum {
    GUESSED_GPU_CACHE = 64 << 20,
    MOST_HOST_CACHE = 32 << 20, /* a server's whole L3 is not one core's to use */
    CACHE_LINE = 64,
    SWEEP_THREADS = 64,
    SWEEP_GROUPS = 8192,
    FLOOR_LAUNCHES = 32,
    FLOOR_SAMPLES = 9,
};

size_t probes_cache_bytes(const probes *p) {
    const device_info *info = &p->bench->dev->info;
    if (info->on_cpu)
        return info->cache > 0 ? (size_t)MIN(info->cache, MOST_HOST_CACHE) : MOST_HOST_CACHE;
    /* APIs disagree on which cache they report, so a small figure is not believed. */
    return (size_t)MIN(MAX(info->cache, GUESSED_GPU_CACHE), info->max_range / 2);
}

static bool build_sweep(probes *p, tl_error *err) {
    const embedded_file *file = embedded_find("kernels/probe/sweep.tl");
    if (!file)
        return error_set(err, "the binary lacks kernels/probe/sweep.tl");
    kernel_source source = {.language = LANGUAGE_PORTABLE,
                            .path = file->path,
                            .text = file->data,
                            .size = (size_t)(file->end - file->data),
                            .local = {SWEEP_THREADS, 1, 1},
                            .cacheable = true};
    digest_add_string(&source.key, file->data);
    function_info *info = xmalloc(sizeof(*info));
    text log = {0};
    p->sweep = device_build(p->bench->dev, &source, info, &log, err);
    text_free(&log);
    free(info);
    return p->sweep || error_prefix(err, "the timer's own kernel");
}

static void add_sweep(const probes *p, uint64_t groups, command_list *commands) {
    ARRAY_PUSH(commands, (command){.kind = COMMAND_LAUNCH,
                                   .launch = {.function = p->sweep,
                                              .groups = {groups, 1, 1},
                                              .local = {SWEEP_THREADS, 1, 1},
                                              .args = p->args,
                                              .arg_count = COUNT_OF(p->args)}});
}

static bool prepare_device(probes *p, size_t bytes, tl_error *err) {
    if (!build_sweep(p, err) || !pool_take(&p->bench->pool, bytes, &p->memory, err))
        return false;
    buffer_range all = {p->memory.buffer, 0, bytes};
    p->args[0] = p->args[1] = (launch_arg){ARG_BUFFER, .range = all};
    p->args[2] = (launch_arg){ARG_I32, .i32 = 0};
    command_list commands = {0};
    batch_result outcome;
    double samples[FLOOR_SAMPLES] = {0};
    ARRAY_PUSH(&commands, (command){.kind = COMMAND_FILL, .fill = {all, 0x3F9E0652}});
    bool ok = bench_run(p->bench, &commands, 0, false, 0, &outcome, err);
    for (int i = 0; ok && i < FLOOR_SAMPLES; i++) {
        while (commands.count < FLOOR_LAUNCHES)
            add_sweep(p, 1, &commands);
        ok = bench_run(p->bench, &commands, 0, i > 0, 0, &outcome, err);
        samples[i] = outcome.elapsed_ns / FLOOR_LAUNCHES;
    }
    free(commands.items);
    p->floor_ns = stats_summarise(samples, FLOOR_SAMPLES).median;
    p->args[2].i32 = (int32_t)(bytes / (4 * sizeof(float)));
    return ok;
}

bool probes_prepare(probes *p, tl_error *err) {
    const device_info *info = &p->bench->dev->info;
    size_t bytes = 2 * probes_cache_bytes(p) / 256 * 256;
    if (p->ready)
        return true;
    if (info->on_cpu && !p->host_memory)
        p->host_memory = memset(xmalloc(bytes), 1, bytes);
    p->ready = !(info->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE)) ||
               prepare_device(p, info->on_cpu ? 256 : bytes, err);
    return p->ready;
}

static void read_lines(void *context, int64_t first, int64_t end) {
    const volatile char *memory = context;
    for (int64_t i = first; i < end; i += CACHE_LINE)
        (void)memory[i];
}

void probes_flush(probes *p, command_list *commands) {
    if (p->host_memory)
        parallel_for((int64_t)(2 * probes_cache_bytes(p) / 256 * 256), 1 << 18, read_lines,
                     (void *)p->host_memory);
    else
        add_sweep(p, SWEEP_GROUPS, commands);
}
