/* What every format says of a comparison. */
#pragma once

#include "harness/analysis/comparison.h"

/* What is told of an entry: its verdict, or one of the two flags beside that. */
typedef enum { ASPECT_VERDICT, ASPECT_LIMITS, ASPECT_ERROR } entry_aspect;

typedef struct {
    const char *heading;
    entry_aspect aspect;
    change verdict; /* CHANGE_COUNT for the other aspects */
    comparison_entries entries;
} comparison_section;

typedef ARRAY(comparison_section) section_list;

/* In their order; none is empty. */
section_list comparison_sections(arena *pool, const run_comparison *compared);
/* What was measured of an entry; "" if there is nothing to tell. */
const char *comparison_figures(arena *pool, const comparison_entry *entry, entry_aspect aspect);
/* "my.cu [tf32] on cuda:0" */
/* "global_sectors 4096 to 32768, most at my.cu:12", and so on. */
const char *comparison_counts(arena *pool, const count_change *counted);
const char *comparison_subject(arena *pool, const stored_result *row);
const char *comparison_run(arena *pool, const stored_run *run);
/* What belongs beside the verdict: what a pass could have missed, and a tuned side. */
string_list comparison_remarks(arena *pool, const run_comparison *compared);
const char *comparison_totals(arena *pool, const run_comparison *compared);
/* "base" or "new"; NULL for neither. */
const char *comparison_side_name(comparison_side side);
