/* What the formats of `explain` say alike. */
#pragma once

#include "harness/analysis/explanation.h"
#include "harness/report/layout.h"

enum { LEADING_FINDINGS = 3, LINE_COLUMNS = 8 };

extern const char *const LINE_HEADINGS[LINE_COLUMNS], *const LIMIT_NAMES[LIMIT_COUNT];

/* "8192", or from 100,000 on "1.05M". */
short_text format_count(double count);

/* The kernel, its case and the card. */
const char *explanation_title(arena *pool, const explanation *e);
/* Whether its values were right, or were not checked. */
const char *explanation_verdict(arena *pool, const explanation *e);
/* Where the rest of the time goes, the traffic, and each launch's resources; a paragraph each. */
string_list explanation_summary(arena *pool, const explanation *e);
/* Under LINE_HEADINGS; "" for 0. */
void line_cells(const explanation *e, const counted_line *line, short_text *out);

/* What the profiler has measured in all launches, beside the simulator's counts. */
typedef struct {
    const char *name;
    short_text simulated, measured, difference;
} measure_row;

typedef ARRAY(measure_row) measure_rows;

measure_rows explanation_measures(arena *pool, const explanation *e);
/* A sentence for each launch that the profiler has seen. */
string_list explanation_profiles(arena *pool, const explanation *e);
