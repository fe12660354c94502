/* Dry runs. */
#pragma once

#include "harness/model/preview.h"
#include "harness/report/report.h"

void report_preview_table(const plan_preview *preview, const report_style *style, text *out);
void report_preview_json(const plan_preview *preview, text *out);
/* Each stage with its launch sizes, macros, and every argument beside its value. */
void report_launch(const planned_launch *launch, text *out);
