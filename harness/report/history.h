/* A result's `history` (store_add_history) in words. */
#pragma once

#include "harness/model/run.h"

enum { HISTORY_COLUMNS = 9, HISTORY_FIGURES = 4 /* the last columns */ };
extern const char *const HISTORY_HEADINGS[HISTORY_COLUMNS];

/* "tiled on cuda:0: matmul f32 m=64,n=64,k=64" */
const char *history_title(arena *pool, const stored_result *row);
/* Fills in the cells of point `index` of the row's history. */
void history_cells(arena *pool, const stored_run *run, const stored_result *row, size_t index,
                   const char *cells[HISTORY_COLUMNS]);
/* The member of the run's `history` that a point belongs to; a blank one if it has none. */
const past_run *history_run_of(const stored_run *run, const history_point *point);
