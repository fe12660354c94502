/* The formats of `explain`. */
#pragma once

#include "harness/analysis/explanation.h"
#include "harness/report/report.h"

void report_explanation_table(const explanation *e, const report_style *style, text *out);
void report_explanation_json(const explanation *e, text *out);
/* The source with its counts beside it. The page has no script but for its colours. */
void report_explanation_html(const explanation *e, text *out);
