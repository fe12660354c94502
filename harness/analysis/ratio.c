#include "harness/analysis/ratio.h"

#include "base/memory.h"
#include "base/stats.h"
#include "harness/model/result.h"

#include <math.h>
#include <stdlib.h>

/* The standard deviation of a median's logarithm between runs, before a run's own rounds say more.
 */
static const double GPU_NOISE = 0.002, UNSTEADY_GPU_NOISE = 0.02, CPU_NOISE = 0.08;
/* What a launch costs differs between processes too, and more where it costs more. */
static const double GPU_JITTER_NS = 20, FLOOR_JITTER = 0.02;
/* Waking a CPU's threads costs a launch up to this much more in one run than in another. */
static const double CPU_WAKE_NS = 50e3;
/* On a busy machine the caches and large pages are shared, and a kernel that reaches this share of
 * the copy peak may take twice as long in the next run. */
static const double MEMORY_BOUND_SHARE = 0.25;
/* Those figures weigh as much as this many rounds. */
static const double PRIOR_ROUNDS = 2;
/* The share of the noise that all rounds of one run have in common, so that none averages it out.
 */
static const double COMMON_SHARE = 0.5;
/* Ratios that separate runs of the same code seldom reach. */
static const double LARGE_ON_GPU = 1.2, LARGE_ON_CPU = 1.4;
/* Less counts where the first run was disturbed, for a kernel may suffer more than the pace. */
static const double LARGE_AT_EQUAL_PACE = 1.3;
/* A user's host function wakes none of tlbench's threads, but a call's time still varies by this.
 */
static const double HOST_CALL_NS = 2e3;
static const double Z_95 = 1.96;

typedef struct {
    double log_time, variance;
} estimate;

static double sampling_deviation(const stored_result *row) {
    double deviation = log(row->high_ns / row->low_ns) / (2 * Z_95);
    return isfinite(deviation) ? deviation : 0;
}

static bool has_cpu_time(const stored_result *row) {
    return row->rounds.count && row->rounds.items[0].cpu_ns > 0;
}

static double prior_deviation(const stored_result *row) {
    if (has_cpu_time(row))
        return CPU_NOISE;
    bool unsteady = *row->throttle || !row->held;
    double jitter_ns = fmax(GPU_JITTER_NS, FLOOR_JITTER * row->floor_ns);
    return hypot(unsteady ? UNSTEADY_GPU_NOISE : GPU_NOISE, jitter_ns / row->median_ns);
}

static double round_time(const stored_result *row, size_t round, bool by_cpu_time) {
    if (!row->rounds.count)
        return row->median_ns;
    return by_cpu_time ? row->rounds.items[round].cpu_ns : row->rounds.items[round].median_ns;
}

static estimate estimate_time(const stored_result *row, bool by_cpu_time) {
    size_t count = MAX(row->rounds.count, 1);
    double *logs = xcalloc(count, sizeof(double)), squares = 0, prior = prior_deviation(row);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(round_time(row, i, by_cpu_time));
    double centre = stats_summarise(logs, count).median, n = (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (logs[i] - centre) * (logs[i] - centre);
    free(logs);
    double between = (PRIOR_ROUNDS * prior * prior + squares) / (PRIOR_ROUNDS + n - 1);
    /* Several rounds show the sampling noise by themselves. */
    double within = count > 1 || has_cpu_time(row) ? 0 : sampling_deviation(row);
    return (estimate){centre, between * (COMMON_SHARE + (1 - COMMON_SHARE) / n) + within * within};
}

static time_ratio ratio_of(estimate first, estimate second, double z) {
    double change = second.log_time - first.log_time,
           margin = z * sqrt(first.variance + second.variance);
    return (time_ratio){.value = exp(change),
                        .low = exp(change - margin),
                        .high = exp(change + margin),
                        .first_ns = exp(first.log_time),
                        .second_ns = exp(second.log_time)};
}

static time_ratio ratio_of_rounds(const stored_result *first, const stored_result *second,
                                  bool by_cpu_time, double risk) {
    return ratio_of(estimate_time(first, by_cpu_time), estimate_time(second, by_cpu_time),
                    stats_z_for(risk));
}

/* How slowly the device ran, in any unit: by its clock, or by a fixed loop. NAN if unknown. */
static double pace_of(const stored_result *row) {
    if (!has_cpu_time(row))
        return row->core_mhz ? 1 / (double)row->core_mhz : NAN;
    double logs = 0;
    FOR_EACH (round, row->rounds)
        logs += log(round.pace_ns);
    return exp(logs / (double)row->rounds.count);
}

/* A kernel may follow the device's pace wholly or not at all, so the interval covers both. */
static time_ratio allow_for_pace(time_ratio ratio, const stored_result *first,
                                 const stored_result *second) {
    double slower = pace_of(second) / pace_of(first);
    if (isfinite(slower) && slower > 0)
        *(slower > 1 ? &ratio.low : &ratio.high) /= slower;
    return ratio;
}

/* A user's function that returns within a microsecond or so has woken no thread. */
static double wake_ns(const stored_result *row) {
    enum { MOST_GROWTH = 20 };
    return row->tier == TIER_LIBRARY
               ? fmin(CPU_WAKE_NS, fmax(HOST_CALL_NS, MOST_GROWTH * row->median_ns))
               : CPU_WAKE_NS;
}

/* What a launch on the CPU may take longer in another run, with no change to the kernel. */
static double slack_ns(const stored_result *row, bool busy) {
    bool waits_for_memory = row->bound == BOUND_MEMORY && row->limit_share > MEMORY_BOUND_SHARE;
    return wake_ns(row) + (busy && waits_for_memory ? row->median_ns : 0);
}

static time_ratio with_slack(time_ratio ratio, double first_ns, double second_ns) {
    ratio.low /= 1 + first_ns / ratio.first_ns;
    ratio.high *= 1 + second_ns / ratio.second_ns;
    return ratio;
}

/* What an empty kernel took longer in one run is none of this kernel's doing. */
static time_ratio allow_for_floor(time_ratio ratio, const stored_result *first,
                                  const stored_result *second) {
    double risen_ns = second->floor_ns - first->floor_ns;
    return with_slack(ratio, fmax(risen_ns, 0), fmax(-risen_ns, 0));
}

double ratio_waited_share(const stored_result *row) {
    double most = 0;
    FOR_EACH (round, row->rounds)
        most = fmax(most, round.waited);
    return most;
}

bool ratio_was_busy(const stored_result *row) {
    return row->noisy || ratio_waited_share(row) > BUSY_WAIT;
}

static double suspicion_slack_ns(const stored_result *row) {
    return !has_cpu_time(row) ? 0 : row->tier == TIER_LIBRARY ? HOST_CALL_NS : CPU_WAKE_NS;
}

/* A first time that was taken on a disturbed device can hide any slowdown of the second. */
static time_ratio suspect_masking(time_ratio ratio, const stored_result *first,
                                  const stored_result *second) {
    double quicker = pace_of(first) / pace_of(second);
    double undisturbed_ns = ratio.first_ns / quicker + suspicion_slack_ns(second);
    ratio.is_masked = ratio.suspected == 0 && quicker > CALM_PACE &&
                      ratio.second_ns > LARGE_AT_EQUAL_PACE * undisturbed_ns;
    if (ratio.is_masked)
        ratio.suspected = ratio.value * quicker;
    return ratio;
}

/* Processor time does not show a kernel that sleeps or uses fewer cores. Its best sample does, if
 * that is longer than the waiting for cores explains. */
static double suspected_on_cpu(time_ratio ratio, const stored_result *first,
                               const stored_result *second) {
    double slack = suspicion_slack_ns(second);
    double unhindered_ns = second->min_ns / (1 + 2 * ratio_waited_share(second));
    double usual_ns = first->median_ns;
    return fmax(ratio.second_ns > LARGE_ON_CPU * (ratio.first_ns + slack) ? ratio.value : 0,
                unhindered_ns > LARGE_ON_CPU * (usual_ns + CPU_WAKE_NS) ? unhindered_ns / usual_ns
                                                                        : 0);
}

time_ratio ratio_between_runs(const stored_result *first, const stored_result *second,
                              double risk) {
    time_ratio wall = ratio_of_rounds(first, second, false, risk);
    if (!has_cpu_time(first) || !has_cpu_time(second)) {
        wall.suspected = wall.value > LARGE_ON_GPU ? wall.value : 0;
        wall = suspect_masking(wall, first, second);
        return allow_for_floor(allow_for_pace(wall, first, second), first, second);
    }
    bool busy = ratio_was_busy(first) || ratio_was_busy(second);
    time_ratio ratio = busy ? ratio_of_rounds(first, second, true, risk) : wall;
    ratio = with_slack(allow_for_pace(ratio, first, second), slack_ns(first, busy),
                       slack_ns(second, busy));
    ratio.by_cpu_time = busy;
    ratio.suspected = suspected_on_cpu(ratio, first, second);
    /* Waiting threads spin, so processor time proves no change that the wall time lacks. */
    wall = with_slack(wall, wake_ns(first), wake_ns(second));
    ratio.low = fmin(ratio.low, wall.low);
    ratio.high = fmax(ratio.high, wall.high);
    return suspect_masking(ratio, first, second);
}

time_ratio ratio_interleaved(const stored_result *first, const stored_result *second) {
    const stored_result *rows[] = {first, second};
    estimate both[2];
    for (int i = 0; i < 2; i++) /* they still have buffers of their own */
        both[i] =
            (estimate){log(rows[i]->median_ns),
                       pow(hypot(sampling_deviation(rows[i]), prior_deviation(rows[i]) / 2), 2)};
    return ratio_of(both[0], both[1], Z_95);
}
