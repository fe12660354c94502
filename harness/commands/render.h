/* From an outcome to its text, through the writers of harness/report. */
#pragma once

#include "harness/commands/outcome.h"
#include "harness/report/report.h"

typedef enum {
    FORMAT_TABLE,
    FORMAT_JSON,
    /* Only runs, comparisons and builds have the rest. An explanation has HTML. */
    FORMAT_CSV,
    FORMAT_MARKDOWN,
    FORMAT_JUNIT,
    FORMAT_HTML,
    FORMAT_COUNT
} report_format;

bool report_format_parse(const char *name, report_format *out, tl_error *err);

/* Appends the report. A run is shown with the speed-ups and the history that suit the format. What
 * has no such format is appended as a table. */
void outcome_render(const command_outcome *outcome, report_format format, const report_style *style,
                    text *out);
/* Appends GitHub Actions' workflow commands for what has just been judged. */
void outcome_annotate(const command_outcome *outcome, text *out);
