/* Reports. Each is made from a run's JSON document (store_load_run) and nothing else. */
#pragma once

#include "base/json.h"
#include "base/text.h"

typedef struct {
    bool colour, verbose;
} report_style;

typedef void report_writer(const json_t *document, const report_style *style, text *out);

/* For people: a verdict on each kernel after `check`, else the cases with their times. */
report_writer report_table;
report_writer report_json;

/* Any JSON value, indented, with a final newline. */
void report_json_value(const json_t *value, text *out);
