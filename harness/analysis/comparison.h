/* Comparing two runs: the regression gate. See docs/comparing.md. */
#pragma once

#include "harness/analysis/count_change.h"
#include "harness/analysis/ratio.h"
#include "harness/analysis/verdict.h"

typedef struct {
    double threshold;     /* a share, such as 0.05 */
    bool allow_missing;   /* results that passed may now be skipped, absent or without a time */
    bool allow_different; /* devices or cache modes */
    bool counts;          /* the simulator's gate too */
} comparison_rules;

typedef enum {
    CHANGE_NEW_FAILURE,
    CHANGE_IMPOSSIBLE, /* a user's kernel now skips work, or beats the device's limit */
    CHANGE_MISSING,
    CHANGE_UNTIMED,
    CHANGE_SLOWER,
    CHANGE_UNDECIDED, /* a slowdown that can be neither blamed on the kernel nor let pass */
    CHANGE_FASTER,
    CHANGE_INCONCLUSIVE,
    CHANGE_SAME,
    CHANGE_STILL_FAILING,
    CHANGE_FIXED,
    CHANGE_ADDED,
    CHANGE_NOT_RUN,
    CHANGE_COUNT
} change;

/* As an entry's `verdict` spells them. */
extern const char *const CHANGE_NAMES[CHANGE_COUNT];

typedef enum { SIDE_NEITHER, SIDE_BASE, SIDE_NEW } comparison_side;

/* The fields by which an entry is known. */
extern const result_field COMPARISON_NAMING[];

typedef struct {
    stored_result *subject;      /* has only those fields */
    stored_result *base, *newer; /* NULL where that run has no such result */
    change verdict;
    bool gates;
    time_ratio ratio; /* its figures are NAN where no times were compared */
    count_change counted;
    comparison_side only_tuned; /* the side that alone ran with a winner of tune */
    bool error_grew, limit_loosened;
} comparison_entry;

typedef ARRAY(const comparison_entry *) comparison_entries;

typedef struct {
    const stored_run *base, *newer;
    double threshold;
    /* The largest slowdown, as a share, that the intervals of the entries that pass leave room for;
     * NAN if none of them has one. */
    double could_have_missed;
    size_t counts[CHANGE_COUNT];
    size_t counted;    /* entries whose counts were compared */
    size_t one_sided;  /* entries with only one side tuned */
    size_t unmeasured; /* entries that pass now, and whose times and counts were not compared */
    comparison_entries entries;
} run_comparison;

/* Fails if the two runs cannot be compared under the rules. */
run_comparison *comparison_make(arena *pool, const stored_run *base, const stored_run *newer,
                                const comparison_rules *rules, tl_error *err);
int comparison_exit_code(const run_comparison *compared);
/* PASS, FAIL or UNDECIDED. */
verdict_kind comparison_verdict(const run_comparison *compared);
/* The new sides of the entries with CHANGE_NEW_FAILURE. */
result_list comparison_new_failures(arena *pool, const run_comparison *compared);

typedef ARRAY(comparison_entries) entry_groups;

/* The entries that share a kernel and a place, and with `by_verdict` that too. */
entry_groups comparison_group(arena *pool, comparison_entries entries, bool by_verdict);

change comparison_judge_counts(const count_change *counted);
/* The verdict on a ratio of times. */
change comparison_judge(time_ratio ratio, double threshold);
/* The chance of a miss that each of this many intervals may have. */
double comparison_risk(size_t timed);
