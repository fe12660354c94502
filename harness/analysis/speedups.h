/* How each time stands to the best library's, and to another backend's. These are worked out
 * before any filter, and kept in the results. */
#pragma once

#include "harness/analysis/ratio.h"

/* Gives `baseline_ratio` (above 1 is faster), `baseline_kernel` and `baseline_device` to the timed
 * results whose case has a passing baseline on the same card. */
void speedups_over_baselines(arena *pool, stored_run *run);
/* Gives `speedup` to the timed results whose case was timed on the run's speedups_place. */
void speedups_over_place(arena *pool, stored_run *run);
/* Gives `best_ratio`, which is 1 for its case's fastest contender, to the timed results. */
void speedups_over_best(arena *pool, stored_run *run);
/* A backend or a device: the run's `speedup_over`, else cpu. */
const char *speedups_place(const stored_run *run);

typedef enum { SPEEDUP_OVER_PLACE, SPEEDUP_OVER_BASELINE, SPEEDUP_OVER_BEST } speedup_kind;

typedef struct {
    speedup_kind items[2];
    size_t count;
} speedup_kinds;

/* Those to show, of which the first matters most. Baselines take the place of cpu, and so does the
 * best kernel where one is the user's, or where cpu would leave a time without a ratio. */
speedup_kinds speedups_shown(const stored_run *run);
/* NAN where there is none. */
double result_speedup(const stored_result *row, speedup_kind kind);
bool result_has_baseline(const stored_result *row);
/* How many times as fast `row` is as `other`; NAN unless both have a time. */
double result_speedup_over(const stored_result *row, const stored_result *other);

/* One of a user's kernels against the fastest of them on its device. */
typedef struct {
    const stored_result *best, *rival;
    time_ratio ratio;
    bool is_decided;
} duel;

typedef ARRAY(duel) duel_list;

/* `ranked` are the results of one case, as results_ranked gives them. */
duel_list speedups_duels(arena *pool, result_list ranked);
