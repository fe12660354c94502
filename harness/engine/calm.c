#include "harness/engine/calm.h"

#include "base/cache.h"
#include "base/clock.h"
#include "base/host.h"
#include "base/parallel.h"
#include "base/stats.h"
#include "base/version.h"
#include "harness/analysis/ratio.h"
#include "harness/worker/sensors.h"

#include <stdlib.h>
#include <unistd.h>

static const char SECTION[] = "pace";
static const double PATIENCE_S = 15;

bool calm_begin(calm_search *search, tl_error *err) {
    const char *given = getenv("TLBENCH_PATIENCE");
    char *end = "";
    double seconds = given && *given ? strtod(given, &end) : PATIENCE_S;
    *search = (calm_search){.patience_ns = seconds * 1e9};
    return (!*end && isfinite(seconds) && seconds >= 0) ||
           error_set(err, "TLBENCH_PATIENCE must be a number of seconds, not '%s'", given);
}

static digest machine_key(void) {
    arena pool = {0};
    digest key = {0};
    digest_add_string(&key, arena_format(&pool, "%s %s %d", TLBENCH_VERSION, host_name(&pool),
                                         (int)parallel_thread_count()));
    arena_free(&pool);
    return key;
}

/* The best pace of a second or so, which most disturbances do not outlast. */
static double scout_pace(void) {
    enum { LOOKS = 25, LOOPS = 9, PAUSE_US = 40000 };
    double best_ns = INFINITY, loops[LOOPS];
    for (int look = 0; look < LOOKS; look++) {
        usleep(PAUSE_US);
        for (int i = 0; i < LOOPS; i++)
            loops[i] = sensors_pace_ns();
        best_ns = MIN(best_ns, stats_summarise(loops, LOOPS).median);
    }
    return best_ns;
}

static double best_pace(void) {
    double best_ns = 0;
    if (!cache_get_value(SECTION, machine_key(), &best_ns, sizeof(best_ns))) {
        best_ns = scout_pace();
        cache_put(SECTION, machine_key(), &best_ns, sizeof(best_ns));
    }
    return best_ns;
}

/* The worst among trials that were timed together; 0 if one has none, as on a GPU or after a
 * failure. */
static double pace_of(trial *const *trials, size_t count) {
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        const result *r = &trials[i]->r;
        if (r->status != STATUS_PASS || !r->time.count || !(r->time.pace_ns > 0))
            return 0;
        worst = MAX(worst, r->time.pace_ns);
    }
    return worst;
}

/* Returns the pace of the times that the trials have afterwards. */
static double try_again(trial **trials, size_t count, double pace_ns) {
    result *before = xcalloc(count, sizeof(result));
    for (size_t i = 0; i < count; i++)
        before[i] = trials[i]->r;
    for (size_t done = 0; done < count;)
        done += trials_time_next(trials + done, count - done);
    double now_ns = pace_of(trials, count);
    for (size_t i = 0; now_ns > pace_ns && i < count; i++) {
        trials[i]->r.time = before[i].time;
        trials[i]->r.limit_share = before[i].limit_share;
    }
    free(before);
    return MIN(now_ns, pace_ns);
}

size_t calm_time_next(calm_search *search, trial **trials, size_t count) {
    double began = clock_ns();
    size_t together = trials_time_next(trials, count);
    double pace_ns = pace_of(trials, together), try_ns = clock_ns() - began;
    if (pace_ns <= 0 || search->patience_ns <= 0)
        return together;
    double best_ns = search->best_ns > 0 ? search->best_ns : best_pace();
    double waited_before_ns = search->waited_ns;
    while (pace_ns > CALM_PACE * best_ns && search->waited_ns + try_ns < search->patience_ns) {
        began = clock_ns();
        pace_ns = try_again(trials, together, pace_ns);
        search->waited_ns += clock_ns() - began;
    }
    /* A pace that stays out of reach for so long is no longer this machine's. */
    bool is_outdated = pace_ns > CALM_PACE * best_ns &&
                       search->waited_ns - waited_before_ns > PATIENCE_S * 1e9 / 2;
    search->best_ns = pace_ns > 0 && (pace_ns < best_ns || is_outdated) ? pace_ns : best_ns;
    if (search->best_ns != best_ns)
        cache_put(SECTION, machine_key(), &pace_ns, sizeof(pace_ns));
    return together;
}
