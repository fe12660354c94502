#include "harness/analysis/paired.h"

#include "base/memory.h"
#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

enum { MANY_ROUNDS = 10 };
/* The standard deviation of one round's log ratio, before the rounds say more. Each kernel has
 * buffers of its own, which lie elsewhere in each round; so rounds are the unit, and not samples.
 */
static const double GPU_NOISE = 0.003, GPU_JITTER_NS = 20, CPU_NOISE = 0.05;
/* Where threads wait this many times as long as they run, or longer, the noise grows with that. */
static const double OVERLOADED_WAIT = 10;
/* Those figures weigh as much as this many rounds. */
static const double PRIOR_ROUNDS = 2;
/* The share of rounds at either end that is set aside, as those in which one kernel lost its core.
 */
static const double TRIMMED = 0.2;
/* Ratios that the same code seldom reaches; the second for wall time on a busy machine. */
static const double LARGE = 1.1, LARGE_WHEN_BUSY = 1.4;

static sample_list samples_of(const stored_result *row, size_t round) {
    return round < row->samples.count ? row->samples.items[round] : (sample_list){0};
}

/* The median over neighbouring samples. Two that were timed apart have only their medians. */
static double wall_change(const stored_result *first, const stored_result *second, size_t round) {
    sample_list before = samples_of(first, round), after = samples_of(second, round);
    size_t count = before.count;
    if (!count || count != after.count)
        return log(second->rounds.items[round].median_ns / first->rounds.items[round].median_ns);
    double *changes = xcalloc(count, sizeof(double));
    for (size_t i = 0; i < count; i++) /* a coarse clock may give 0 */
        changes[i] = log(fmax(after.items[i], 1) / fmax(before.items[i], 1));
    double median = stats_summarise(changes, count).median;
    free(changes);
    return median;
}

static double processor_change(const stored_result *first, const stored_result *second,
                               size_t round) {
    return log(second->rounds.items[round].cpu_ns / first->rounds.items[round].cpu_ns);
}

typedef double round_change(const stored_result *first, const stored_result *second, size_t round);

/* The trimmed mean of the rounds' changes, with Tukey and McLaughlin's interval for it. */
static time_ratio over_rounds(const stored_result *first, const stored_result *second,
                              round_change *change_of, size_t count, double noise, double risk) {
    double *changes = xcalloc(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        changes[i] = change_of(first, second, i);
    stats_sort(changes, count);
    size_t cut = (size_t)(TRIMMED * (double)count);
    double kept = (double)(count - 2 * cut), centre = 0, squares = 0;
    for (size_t i = cut; i < count - cut; i++)
        centre += changes[i] / kept;
    for (size_t i = 0; i < count; i++)
        squares += pow(changes[MIN(MAX(i, cut), count - 1 - cut)] - centre, 2);
    free(changes);
    double freedom = PRIOR_ROUNDS + kept - 1,
           variance = (PRIOR_ROUNDS * noise * noise + squares) / freedom,
           margin = stats_t_for(risk, freedom) * sqrt(variance / kept);
    return (time_ratio){
        .value = exp(centre), .low = exp(centre - margin), .high = exp(centre + margin)};
}

/* Other processes barely change processor time. But it hides a kernel that sleeps, and blames one
 * that uses more cores, so it counts only where the wall time says less and does not contradict it.
 */
static bool is_better_witness(time_ratio processor, time_ratio wall) {
    return processor.high / processor.low < wall.high / wall.low && processor.value >= wall.low &&
           processor.value <= wall.high && (processor.low <= 1 || wall.value > 1);
}

/* After many rounds, an estimate that is far below the threshold will not come to pass it. */
static bool is_cleared(time_ratio ratio, size_t rounds, double threshold) {
    return ratio.high < 1 + threshold ||
           (rounds >= MANY_ROUNDS && ratio.value < 1 + threshold / 2 &&
            ratio.high < 1 + 2 * threshold);
}

paired_ratio paired_compare(const stored_result *first, const stored_result *second,
                            double threshold, double risk) {
    size_t count = MIN(first->rounds.count, second->rounds.count);
    bool on_cpu = isfinite(processor_change(first, second, 0));
    double first_ns = first->median_ns,
           noise = on_cpu ? CPU_NOISE * fmax(1, ratio_waited_share(first) / OVERLOADED_WAIT)
                          : hypot(GPU_NOISE, GPU_JITTER_NS / first_ns);
    time_ratio wall = over_rounds(first, second, wall_change, count, noise, risk), ratio = wall;
    if (on_cpu && (ratio_was_busy(first) || ratio_was_busy(second))) {
        time_ratio processor = over_rounds(first, second, processor_change, count, noise, risk);
        processor.by_cpu_time = true;
        ratio = is_better_witness(processor, wall) ? processor : wall;
    }
    ratio.suspected =
        fmax(ratio.value > LARGE ? ratio.value : 0, wall.value > LARGE_WHEN_BUSY ? wall.value : 0);
    bool decided = ratio.low > 1 + threshold ||
                   (is_cleared(ratio, count, threshold) &&
                    (!ratio.by_cpu_time || wall.high < LARGE_WHEN_BUSY + threshold));
    ratio.high = fmax(ratio.high, wall.high);
    ratio.first_ns = first_ns;
    ratio.second_ns = second->median_ns;
    return (paired_ratio){ratio, count, decided};
}
