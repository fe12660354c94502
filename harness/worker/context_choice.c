#include "harness/worker/context_choice.h"

#include "base/cache.h"
#include "base/stats.h"
#include "harness/worker/peaks.h"
#include "harness/worker/probe_kernel.h"

enum { LAUNCHES = 32, SAMPLES = 9, THREADS = 32 };
enum { EMPTY, SHORT, LONG, LENGTHS };
static const int ROUNDS[LENGTHS] = {0, 2000, 10000};
/* On an H100 one context in four or five has the least gap, and the next is 50 ns longer. */
enum { SURVEYED = 16, MOST_TRIES = 24, MOST_UNSTEADY = 3 };
static const double SAME_GAP_NS = 40;

static bool time_delays(device *dev, sample_summary *times) {
    workbench bench = {.dev = dev, .pool = {.dev = dev}};
    pooled_buffer memory = {0};
    probe_kernel delay = {0};
    tl_error ignored; /* whatever is wrong with the device, the first case will meet it */
    bool ok = probe_build(dev, "delay.tl", DTYPE_F32, THREADS, &delay, &ignored) &&
              pool_take(&bench.pool, sizeof(float), &memory, &ignored);
    for (int i = 0; ok && i < LENGTHS; i++) {
        buffer_range all = {memory.buffer, 0, memory.bytes};
        double samples[SAMPLES] = {0};
        probe_set_args(&delay, all, all, (size_t)ROUNDS[i]);
        ok = probe_time(&bench, &delay, 1, LAUNCHES, samples, SAMPLES, &ignored);
        times[i] = stats_summarise(samples, SAMPLES);
    }
    pool_discard(&bench.pool, &memory);
    dev->api->unload(dev, delay.function);
    return ok;
}

/* The mean of the gaps after an empty kernel and after a busy one, which are drawn apart. The work
 * is taken out, so that the card's clock hardly matters. NAN if the times are unsteady, as when
 * another program is on the card. */
static double measure_gap(device *dev) {
    sample_summary times[LENGTHS] = {{0}};
    if (!time_delays(dev, times) ||
        times[SHORT].median - times[SHORT].lower_quartile > 2 * SAME_GAP_NS)
        return NAN;
    double round_ns = (times[LONG].median - times[SHORT].median) / (ROUNDS[LONG] - ROUNDS[SHORT]);
    double busy_ns = times[SHORT].median - round_ns * ROUNDS[SHORT];
    return busy_ns > 0 ? (times[EMPTY].median + busy_ns) / 2 : NAN;
}

static digest key_of(const device_info *info) {
    digest key = peaks_key(info);
    digest_add(&key, info->uuid, sizeof(info->uuid)); /* the gap depends on the card's loaded job */
    return key;
}

static void remember_gap(digest key, double gap_ns) {
    cache_put(PEAKS_SECTION, key, &gap_ns, sizeof(gap_ns));
}

typedef struct {
    device *dev;
    const open_options *options;
    tl_error *err;
    bool tried;      /* `dev` has been measured */
    int unsteady;    /* contexts in a row */
    double least_ns; /* of the latest search */
} chooser;

/* True if it ends in a context with the wanted gap, or less. None has a gap of 0. */
static bool search(chooser *c, double wanted_ns, int tries) {
    c->least_ns = INFINITY;
    for (int i = 0; i < tries && c->dev && c->unsteady < MOST_UNSTEADY; i++) {
        const backend *api = c->dev->api;
        int index = c->dev->info.index;
        if (c->tried) {
            api->close(c->dev);
            c->dev = api->open(index, c->options, c->err);
        }
        double gap_ns = c->dev ? measure_gap(c->dev) : NAN;
        c->tried = true;
        c->unsteady = isnan(gap_ns) ? c->unsteady + 1 : 0;
        c->least_ns = fmin(c->least_ns, gap_ns);
        if (wanted_ns > 0 && gap_ns <= wanted_ns + SAME_GAP_NS)
            return true;
    }
    return false;
}

device *context_choose(device *dev, const open_options *options, tl_error *err) {
    if (!cache_is_usable(PEAKS_SECTION)) /* every worker would have to survey the card */
        return dev;
    const digest key = key_of(&dev->info);
    chooser c = {.dev = dev, .options = options, .err = err};
    double wanted_ns = 0; /* none is known */
    cache_get_value(PEAKS_SECTION, key, &wanted_ns, sizeof(wanted_ns));
    /* A search that fails is a survey: no gap was known, or the machine has changed. */
    if (!search(&c, wanted_ns, wanted_ns > 0 ? MOST_TRIES : SURVEYED) && c.dev &&
        c.unsteady < MOST_UNSTEADY) {
        wanted_ns = c.least_ns;
        remember_gap(key, wanted_ns);
        search(&c, wanted_ns, MOST_TRIES);
    }
    if (c.least_ns < wanted_ns - SAME_GAP_NS)
        remember_gap(key, c.least_ns);
    return c.dev;
}
