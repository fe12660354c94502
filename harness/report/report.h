/* Reports. Each is made from a run's JSON document (store_load_run) and nothing else. */
#pragma once

#include "base/json.h"
#include "base/text.h"

typedef struct {
    bool colour, verbose;
    bool history; /* show each result's `history` instead of the run */
} report_style;

typedef void report_writer(const json_t *document, const report_style *style, text *out);

/* For people: a verdict on each kernel after `check`, else the cases with their times. */
report_writer report_table;
report_writer report_json, report_csv, report_markdown, report_junit, report_html;
/* GitHub Actions' workflow commands. */
report_writer report_annotations;

/* Any JSON value, indented, with a final newline. */
void report_json_value(const json_t *value, text *out);
/* An object with this one member, likewise. Releases `value`. */
void report_json_member(const char *name, json_t *value, text *out);
/* JSON in ASCII that can neither end an HTML script nor hold a workflow command. */
void report_inert_json(const json_t *value, size_t flags, text *out);

/* The builds of `check --compile-only` as a run's document, for the formats that need one. */
json_t *report_builds_as_run(const json_t *builds, const char *command, int exit_code);
