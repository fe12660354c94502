#include "harness/worker/peaks.h"

#include "base/cache.h"
#include "base/clock.h"
#include "base/stats.h"
#include "base/version.h"
#include "harness/worker/probe_kernel.h"
#include "harness/worker/sensors.h"

#include <unistd.h>

enum {
    THREADS = 256,
    SAMPLES = 8,
    GPU_BYTES = 512 << 20,
    SMALLER_GPU_BYTES = 192 << 20,
    CPU_BYTES = 32 << 20,
    MOST_ROUNDS = 1 << 13
};
/* Operations for one thread and round; the kernels say the same. */
enum { PORTABLE_OPERATIONS = 128, HOST_OPERATIONS = 3072, MATRIX_OPERATIONS = 1024 };
enum { VECTOR_BYTES = 16 };
static const double LONG_ENOUGH_NS = 1e6;

typedef struct {
    probes *p;
    workbench *bench;
    const device_info *info;
    bool is_host; /* it runs C, one call for all its threads */
    buffer_range from, to;
} gauge;

/* Peaks of a CPU that other processes had a share of are too low, and are kept only for a while. */
enum { DISTURBED_SECONDS = 600 };
typedef struct {
    device_peaks peaks;
    int64_t expires; /* or 0 */
} kept_peaks;

/* A peak is the best that was seen: whatever disturbs a sample only lowers it. */
static bool least_time(const gauge *g, const probe_kernel *k, uint64_t groups, size_t launches,
                       double *ns, tl_error *err) {
    double samples[SAMPLES] = {0};
    bool ok =
        probes_wake(g->p, err) && probe_time(g->bench, k, groups, launches, samples, SAMPLES, err);
    *ns = stats_summarise(samples, SAMPLES).minimum;
    return ok;
}

static bool measure_bandwidth(const gauge *g, double *rate, tl_error *err) {
    probe_kernel k;
    size_t vectors = g->from.bytes / VECTOR_BYTES;
    if (!g->is_host)
        vectors = MIN(vectors, (size_t)g->info->max_groups[0] * THREADS);
    double ns = 0;
    if (!probe_build(g->bench->dev, g->is_host ? "copy.c" : "copy.tl", DTYPE_F32, THREADS, &k, err))
        return false;
    /* In small pages a copy slows down past half a gigabyte in all, so less is tried too. */
    const size_t tries[] = {vectors, MIN(vectors, SMALLER_GPU_BYTES / VECTOR_BYTES)};
    bool ok = true, outgrows_cache = SMALLER_GPU_BYTES >= 2 * g->info->cache;
    for (size_t i = 0; ok && i < (tries[1] < vectors && outgrows_cache ? 2 : 1); i++) {
        probe_set_args(&k, g->from, g->to, tries[i]);
        ok = least_time(g, &k, tries[i] / THREADS, g->info->on_cpu ? 1 : 4, &ns, err);
        if (ok && ns > 0)
            *rate = MAX(*rate, 2e9 * (double)(tries[i] * VECTOR_BYTES) / ns);
    }
    g->bench->dev->api->unload(g->bench->dev, k.function);
    return ok;
}

static bool measure_arithmetic(const gauge *g, const char *file_name, dtype type, double operations,
                               double *rate, tl_error *err) {
    probe_kernel k;
    uint64_t groups = g->info->on_cpu ? 4 * (uint64_t)g->info->compute_units
                                      : 16 * (uint64_t)MAX(g->info->compute_units, 256);
    double threads = g->is_host ? (double)g->info->compute_units : (double)groups * THREADS, ns = 0;
    if (!probe_build(g->bench->dev, file_name, type, THREADS, &k, err))
        return false;
    bool ok = true;
    for (size_t rounds = 32; ok && rounds <= MOST_ROUNDS && ns < LONG_ENOUGH_NS; rounds *= 4) {
        probe_set_args(&k, g->from, g->to, rounds);
        ok = least_time(g, &k, groups, 1, &ns, err);
        *rate = ok && ns > 0 ? 1e9 * threads * (double)rounds * operations / ns : 0;
    }
    g->bench->dev->api->unload(g->bench->dev, k.function);
    return ok;
}

static bool survived(bool ok, const tl_error *err) {
    return ok || err->kind != ERROR_LOST;
}

static bool measure_all(const gauge *g, device_peaks *out, tl_error *err) {
    const char *scalar = g->is_host ? "arithmetic.c" : "arithmetic.tl";
    double operations = g->is_host ? HOST_OPERATIONS : PORTABLE_OPERATIONS;
    bool has_matrix_probe = g->info->languages & LANGUAGE_BIT(LANGUAGE_CUDA);
    return probe_fill(g->bench, g->from, err) &&
           survived(measure_bandwidth(g, &out->bandwidth, err), err) &&
           survived(measure_arithmetic(g, scalar, DTYPE_F32, operations, &out->f32, err), err) &&
           (!g->info->has_f64 ||
            survived(measure_arithmetic(g, scalar, DTYPE_F64, operations, &out->f64, err), err)) &&
           (!has_matrix_probe || survived(measure_arithmetic(g, "matrix.cu", DTYPE_F32,
                                                             MATRIX_OPERATIONS, &out->matrix, err),
                                          err));
}

static bool measure(probes *p, device_peaks *out, tl_error *err) {
    workbench *bench = p->bench;
    const device_info *info = &bench->dev->info;
    size_t bytes =
        (size_t)MIN(MIN(info->on_cpu ? CPU_BYTES : GPU_BYTES, info->max_range), info->memory / 8) >>
        20 << 20;
    pooled_buffer from = {0}, to = {0};
    bool ok =
        pool_take(&bench->pool, bytes, &from, err) && pool_take(&bench->pool, bytes, &to, err);
    gauge g = {p,
               bench,
               info,
               !(info->languages & LANGUAGE_BIT(LANGUAGE_PORTABLE)),
               {from.buffer, 0, bytes},
               {to.buffer, 0, bytes}};
    ok = ok && measure_all(&g, out, err);
    pool_discard(&bench->pool, &from);
    pool_discard(&bench->pool, &to);
    return survived(ok, err);
}

digest peaks_key(const device_info *info) {
    const char *const identity[] = {TLBENCH_VERSION, info->backend, info->name,
                                    info->arch,      info->driver,  info->compiler};
    digest key = {0};
    for (size_t i = 0; i < COUNT_OF(identity); i++)
        digest_add_string(&key, identity[i]);
    digest_add(&key, &info->compute_units, sizeof(info->compute_units));
    return key;
}

static bool recall(const device_info *info, device_peaks *out) {
    kept_peaks kept = {0};
    bool known = cache_get_value(PEAKS_SECTION, peaks_key(info), &kept, sizeof(kept));
    *out = kept.peaks;
    return known && (!kept.expires || time(NULL) < kept.expires);
}

bool peaks_are_kept(const device_info *info) {
    device_peaks unused;
    return recall(info, &unused);
}

bool peaks_get(probes *p, device_peaks *out, tl_error *err) {
    const device_info *info = &p->bench->dev->info;
    if (recall(info, out))
        return true;
    double waited_ns = sensors_waited_ns(), cpu_ns = clock_cpu_ns();
    *out = (device_peaks){0};
    if (!measure(p, out, err))
        return false;
    bool disturbed =
        info->on_cpu && sensors_waited_ns() - waited_ns > (clock_cpu_ns() - cpu_ns) / 10;
    kept_peaks kept = {*out, disturbed ? time(NULL) + DISTURBED_SECONDS : 0};
    if (out->bandwidth > 0)
        cache_put(PEAKS_SECTION, peaks_key(info), &kept, sizeof(kept));
    return true;
}

bool peaks_measure_ceiling(probes *p, device_peaks *out, tl_error *err) {
    const device_info *info = &p->bench->dev->info;
    double waited_ns = sensors_waited_ns(), cpu_ns = clock_cpu_ns(), gain = 1;
    *out = (device_peaks){0};
    if (!measure(p, out, err))
        return false;
    if (info->on_cpu)
        gain = (1 + (sensors_waited_ns() - waited_ns) / (clock_cpu_ns() - cpu_ns)) *
               fmax(1, (double)sysconf(_SC_NPROCESSORS_ONLN) / (double)info->compute_units);
    *out = (device_peaks){fmax(gain * out->bandwidth, p->peaks.bandwidth),
                          fmax(gain * out->f32, p->peaks.f32), fmax(gain * out->f64, p->peaks.f64),
                          fmax(out->matrix, p->peaks.matrix)};
    return true;
}
