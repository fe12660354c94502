#include "harness/analysis/times.h"

#include "base/stats.h"

#include <math.h>
#include <stdlib.h>

/* Samples that spread this widely, or threads that waited this much for a core, mark a time. */
static const double NOISY_SPREAD = 0.1, NOISY_WAIT = 0.25;
static const double NEAR_FLOOR = 2;

/* For figures in which 0 means unknown. */
static double if_positive(double value) {
    return value > 0 ? value : NAN;
}

static void summarise_all_rounds(stored_result *row) {
    sample_list all = {0};
    FOR_EACH (samples, row->samples)
        FOR_EACH (ns, samples)
            ARRAY_PUSH(&all, ns);
    sample_summary summary = stats_summarise(all.items, all.count);
    row->median_ns = summary.median;
    row->low_ns = summary.low;
    row->high_ns = summary.high;
    row->min_ns = summary.minimum;
    row->spread = summary.spread;
    row->sample_count = (int64_t)all.count;
    free(all.items);
}

/* What one round has spoiled stays so. */
static void add_marks(stored_result *row, const result *r, double spread) {
    const timing *t = &r->time;
    row->held = t->held && (row->held || !row->rounds.count);
    row->noisy |= spread > NOISY_SPREAD || t->waited > NOISY_WAIT;
    row->impossible |= r->impossible;
    row->blanks[RESULT_held] = row->blanks[RESULT_noisy] = row->blanks[RESULT_impossible] =
        BLANK_EMPTY;
}

void times_add_round(arena *pool, stored_result *row, const result *r) {
    const timing *t = &r->time;
    sample_summary own = stats_summarise(t->samples, t->count);
    sample_list samples = {0};
    for (size_t i = 0; i < t->count; i++)
        ARENA_PUSH(pool, &samples, t->samples[i]);
    add_marks(row, r, own.spread);
    ARENA_PUSH(pool, &row->samples, samples);
    ARENA_PUSH(pool, &row->rounds,
               (stored_round){.median_ns = own.median,
                              .cpu_ns = if_positive(t->cpu_ns),
                              .waited = if_positive(t->waited),
                              .pace_ns = if_positive(t->pace_ns)});
    summarise_all_rounds(row);
    row->sample_launches = t->launches;
    row->cache = t->cold ? CACHE_MODE_COLD : CACHE_MODE_HOT;
    row->fill_ns = if_positive(t->fill_ns);
    row->floor_ns = if_positive(t->floor_ns);
    row->core_mhz = t->core_mhz;
    row->memory_mhz = t->memory_mhz;
    row->throttle = *t->throttle ? arena_string(pool, t->throttle) : row->throttle;
    row->bound = r->bound;
    row->limit_share = r->limit_share * (own.median / row->median_ns);
    row->timing_ns = fmax(row->timing_ns, 0) + t->spent_ns;
}

double result_margin(const stored_result *row) {
    return (row->high_ns - row->low_ns) / 2 / result_time(row);
}

bool result_is_near_floor(const stored_result *row) {
    return result_time(row) < NEAR_FLOOR * row->floor_ns;
}

bool result_counts_arithmetic(const stored_result *row) {
    return isnan(row->limit_share) ? row->flops >= ARITHMETIC_INTENSITY * row->bytes
                                   : row->bound == BOUND_ARITHMETIC;
}

double results_launch_floor(result_list rows, const char *device_id) {
    double least = NAN;
    FOR_EACH (row, rows)
        if (string_equal(row->device, device_id))
            least = fmin(least, row->floor_ns);
    return least;
}

double point_time(const history_point *point) {
    return point->status == STATUS_PASS ? point->median_ns : NAN;
}

double point_margin(const history_point *point) {
    return (point->high_ns - point->low_ns) / 2 / point_time(point);
}

double point_ratio_to_previous(point_list points, size_t index) {
    double before = NAN;
    for (size_t i = index; i-- > 0 && isnan(before);)
        before = point_time(&points.items[i]);
    return point_time(&points.items[index]) / before;
}
