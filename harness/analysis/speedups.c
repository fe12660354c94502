#include "harness/analysis/speedups.h"

#include "harness/analysis/results.h"
#include "harness/model/result_names.h"

#include <math.h>
#include <string.h>

static double times_as_fast(double ns, double other_ns) {
    return isfinite(other_ns / ns) ? other_ns / ns : NAN;
}

/* Within one API, two devices of one name are two cards. OpenGL adds "/PCIe/SSE2" to a name. */
static bool share_a_card(const stored_result *a, const stored_result *b) {
    size_t length = strcspn(a->device_name, "/");
    return length == strcspn(b->device_name, "/") &&
           strncmp(a->device_name, b->device_name, length) == 0 &&
           (string_equal(a->device, b->device) || !string_equal(a->backend, b->backend));
}

static bool is_timed_baseline(const stored_result *row) {
    return result_is_baseline(row) && result_time(row) > 0;
}

static void measure_against(arena *pool, stored_result *row, result_list ranked_baselines) {
    FOR_EACH (best, ranked_baselines) {
        if (result_time(row) > 0 && share_a_card(row, best)) {
            row->baseline_ratio = result_speedup_over(row, best);
            row->baseline_kernel = result_kernel(pool, best);
            row->baseline_device = best->device;
            return;
        }
    }
}

void speedups_over_baselines(arena *pool, stored_run *run) {
    if (!results_find(run->results, is_timed_baseline))
        return;
    result_groups cases = results_by_case(pool, run->results);
    FOR_EACH (rows, cases) {
        result_list baselines = results_ranked(pool, results_where(pool, rows, is_timed_baseline));
        FOR_EACH (row, rows)
            measure_against(pool, row, baselines);
    }
}

const char *speedups_place(const stored_run *run) {
    return *run->speedup_over ? run->speedup_over : "cpu";
}

void speedups_over_place(arena *pool, stored_run *run) {
    const char *place = speedups_place(run);
    result_groups cases = results_by_case(pool, run->results);
    FOR_EACH (rows, cases) {
        double best = NAN;
        FOR_EACH (row, rows)
            if (string_equal(row->backend, place) || string_equal(row->device, place))
                best = fmin(best, result_time(row));
        FOR_EACH (row, rows) {
            row->speedup = times_as_fast(result_time(row), best);
            row->blanks[RESULT_speedup] = BLANK_NULL;
        }
    }
}

void speedups_over_best(arena *pool, stored_run *run) {
    result_list all = results_ranked(pool, results_contenders(pool, run->results));
    size_t contested = results_by_case(pool, all).count;
    FOR_EACH (row, run->results) /* behind the contenders, so each case starts with its best */
        ARENA_PUSH(pool, &all, row);
    result_groups cases = results_by_case(pool, all);
    for (size_t i = 0; i < contested; i++)
        FOR_EACH (row, cases.items[i])
            row->best_ratio = result_speedup_over(row, cases.items[i].items[0]);
}

static bool lacks_speedup_over_place(const stored_result *row) {
    return result_is_timed(row) && isnan(row->speedup);
}

static bool is_users_without_baseline(const stored_result *row) {
    return result_is_users(row) && result_is_timed(row) && !result_has_baseline(row);
}

speedup_kinds speedups_shown(const stored_run *run) {
    result_list rows = run->results;
    bool has_baselines = results_find(rows, result_has_baseline);
    speedup_kinds shown = {0};
    if (*run->speedup_over)
        shown.items[shown.count++] = SPEEDUP_OVER_PLACE;
    else if (!has_baselines)
        shown.items[shown.count++] = results_find(rows, result_is_users) ||
                                             results_find(rows, lacks_speedup_over_place) ||
                                             !results_find(rows, result_is_timed)
                                         ? SPEEDUP_OVER_BEST
                                         : SPEEDUP_OVER_PLACE;
    else if (results_find(rows, is_users_without_baseline))
        shown.items[shown.count++] = SPEEDUP_OVER_BEST;
    if (has_baselines)
        shown.items[shown.count++] = SPEEDUP_OVER_BASELINE;
    return shown;
}

double result_speedup(const stored_result *row, speedup_kind kind) {
    return kind == SPEEDUP_OVER_BASELINE ? row->baseline_ratio
           : kind == SPEEDUP_OVER_BEST   ? row->best_ratio
                                         : row->speedup;
}

bool result_has_baseline(const stored_result *row) {
    return row->baseline_ratio > 0;
}

double result_speedup_over(const stored_result *row, const stored_result *other) {
    return times_as_fast(result_time(row), result_time(other));
}

static bool is_rival(const stored_result *row) {
    return !row->builtin && result_is_current(row) && result_is_timed(row);
}

duel_list speedups_duels(arena *pool, result_list ranked) {
    result_list rivals = results_where(pool, ranked, is_rival);
    duel_list duels = {0};
    FOR_EACH (row, rivals) {
        const stored_result *best = results_first_on(rivals, row->device);
        if (best == row)
            continue;
        time_ratio ratio = ratio_interleaved(best, row);
        ARENA_PUSH(pool, &duels, (duel){best, row, ratio, .is_decided = ratio.low > 1});
    }
    return duels;
}
