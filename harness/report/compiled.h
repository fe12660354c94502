/* The builds of `check --compile-only`. */
#pragma once

#include "harness/model/compiled.h"
#include "harness/report/report.h"

void report_compiled_table(const compiled_builds *builds, const report_style *style, text *out);
json_t *report_compiled_value(const compiled_builds *builds);
/* The builds as a run, for the formats that need one. */
stored_run *report_compiled_as_run(arena *pool, const compiled_builds *builds, int exit_code);
