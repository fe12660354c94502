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

report_writer report_comparison_table;
