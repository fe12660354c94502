/* Ops against devices. */
#pragma once

#include "harness/analysis/speedups.h"

typedef struct {
    size_t ran, failed, timed; /* cases */
    double speedup;            /* the geometric mean of the timed cases' best */
    bool lower_precision;      /* in any of the best kernels */
} overview_cell;

typedef struct {
    const char *op;
    overview_cell *cells; /* one for each device */
} overview_row;

typedef struct {
    speedup_kind kind;
    size_t case_count;
    stored_device_list devices; /* each once, whatever tool watched it */
    ARRAY(overview_row) rows;
} run_overview;

run_overview overview_of(arena *pool, const stored_run *run);
