/* A result's `history` (store_add_history) in words. */
#pragma once

#include "harness/report/report.h"

enum { HISTORY_COLUMNS = 9, HISTORY_FIGURES = 4 /* the last columns */ };
extern const char *const HISTORY_HEADINGS[HISTORY_COLUMNS];

/* Fills in the cells of point `index` of the row's history. */
void history_cells(arena *pool, const json_t *run, const json_t *row, size_t index,
                   const char *cells[HISTORY_COLUMNS]);
/* The member of the run's `history` that a point belongs to. */
const json_t *history_run_of(const json_t *run, const json_t *point);
