/* Comparing two runs: the regression gate. See docs/comparing.md. */
#pragma once

#include "base/error.h"
#include "harness/report/report.h"

typedef struct {
    double threshold;     /* a share, such as 0.05 */
    bool allow_missing;   /* results that passed may now be skipped or absent */
    bool allow_different; /* devices or cache modes */
} comparison_rules;

/* {"base": run, "new": run, "threshold", "counts": {verdict: n}, "results": [...]}. A result has
 * the fields that name it, a `verdict`, whether it `gates`, and what was measured. Fails if the two
 * runs cannot be compared under the rules. */
json_t *comparison_make(const json_t *base, const json_t *newer, const comparison_rules *rules,
                        tl_error *err);
json_int_t comparison_count(const json_t *document, const char *verdict);
bool comparison_gates(const json_t *entry);

/* A comparison in words, for every format. */

/* The sections in their order, each {"key", "heading", "entries"}; none is empty. */
json_t *comparison_sections(const json_t *document);
/* What was measured of an entry, as that section tells it; "" if there is nothing to tell. */
const char *comparison_figures(arena *pool, const json_t *entry, const char *section_key);
/* "my.cu [tf32] on cuda:0" */
const char *comparison_subject(arena *pool, const json_t *entry);
/* `side` is "base" or "new". */
const char *comparison_run(arena *pool, const json_t *document, const char *side);
const char *comparison_verdict(const json_t *document); /* PASS or FAIL */
const char *comparison_totals(arena *pool, const json_t *document);
/* The new failures, as failures_summarise gives them. */
json_t *comparison_failures(const json_t *document);

report_writer report_comparison_table, report_comparison_csv, report_comparison_markdown,
    report_comparison_junit, report_comparison_html, report_comparison_annotations;
