/* Comparing two runs: the regression gate. See docs/comparing.md. */
#pragma once

#include "base/error.h"
#include "harness/report/ratio.h"
#include "harness/report/report.h"

typedef struct {
    double threshold;     /* a share, such as 0.05 */
    bool allow_missing;   /* results that passed may now be skipped, absent or without a time */
    bool allow_different; /* devices or cache modes */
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

/* {"base": run, "new": run, "threshold", "could_have_missed", "counts": {verdict: n}, "results":
 * [...]}. A result has the fields that name it, a `verdict`, whether it `gates`, and what was
 * measured. Fails if the two runs cannot be compared under the rules. */
json_t *comparison_make(const json_t *base, const json_t *newer, const comparison_rules *rules,
                        tl_error *err);
json_int_t comparison_count(const json_t *document, change verdict);
change comparison_change(const json_t *entry);
bool comparison_gates(const json_t *entry);
int comparison_exit_code(const json_t *document);
/* The verdict on a ratio of times. */
change comparison_judge(time_ratio ratio, double threshold);
/* The chance of a miss that each of this many intervals may have. */
double comparison_risk(size_t timed);

/* A comparison in words, for every format. */

/* The sections in their order, each {"key", "heading", "entries"}; none is empty. */
json_t *comparison_sections(const json_t *document);
/* What was measured of an entry, as that section tells it; "" if there is nothing to tell. */
const char *comparison_figures(arena *pool, const json_t *entry, const char *section_key);
/* "my.cu [tf32] on cuda:0" */
const char *comparison_subject(arena *pool, const json_t *entry);
/* `side` is "base" or "new". */
const char *comparison_run(arena *pool, const json_t *document, const char *side);
const char *comparison_verdict(const json_t *document); /* PASS, FAIL or UNDECIDED */
/* New texts that belong beside the verdict: what a pass could have missed, and a tuned side. */
json_t *comparison_remarks(const json_t *document);
const char *comparison_totals(arena *pool, const json_t *document);
/* The new failures, as failures_summarise gives them. */
json_t *comparison_failures(const json_t *document);

report_writer report_comparison_table, report_comparison_csv, report_comparison_markdown,
    report_comparison_junit, report_comparison_html, report_comparison_annotations;
