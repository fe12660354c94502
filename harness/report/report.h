/* Reports. Each formats a run, or what harness/analysis has found in one, and decides nothing. */
#pragma once

#include "base/json.h"
#include "harness/analysis/comparison.h"

typedef struct {
    bool colour, verbose;
    bool history; /* show each result's `history` instead of the run */
} report_style;

typedef void report_writer(const stored_run *run, const report_style *style, text *out);
typedef void comparison_writer(const run_comparison *compared, const report_style *style,
                               text *out);

/* For people: a verdict on each kernel after `check`, else the cases with their times. */
report_writer report_table;
report_writer report_json, report_csv, report_markdown, report_junit, report_html;
/* GitHub Actions' workflow commands. */
report_writer report_annotations;

comparison_writer report_comparison_table, report_comparison_json, report_comparison_csv,
    report_comparison_markdown, report_comparison_junit, report_comparison_html,
    report_comparison_annotations;

/* Any JSON value, indented, with a final newline. */
void report_json_value(const json_t *value, text *out);
/* An object with this one member, likewise. Releases `value`. */
void report_json_member(const char *name, json_t *value, text *out);
/* JSON in ASCII that can neither end an HTML script nor hold a workflow command. */
void report_inert_json(const json_t *value, size_t flags, text *out);
