/* Ops against devices: which is fastest, and by how much. */
#pragma once

#include "harness/analysis/gap.h"
#include "harness/analysis/speedups.h"

/* A device's time for a case is that of its fastest contender. Baselines count only for an op
 * that has nothing else. */
typedef struct {
    size_t ran, failed; /* cases */
    result_list best;   /* of each timed case */
    result_list failures;
    speed_gap behind;     /* the row's leader */
    double speedup;       /* of the overview's kind: the geometric mean, or NAN */
    bool lower_precision; /* in any of the best kernels */
} overview_cell;

typedef struct {
    const char *op;
    size_t cases;         /* that ran anywhere */
    overview_cell *cells; /* one for each device */
    /* The fastest of those that were timed on the most cases, and the nearest to it. Both are NULL
     * unless two devices can be compared. */
    const overview_cell *leader, *second;
} overview_row;

typedef struct {
    speedup_kind kind; /* over the place that was asked for, else over the baselines */
    size_t case_count;
    stored_device_list devices; /* each once, whatever tool watched it */
    ARRAY(overview_row) rows;
} run_overview;

run_overview overview_of(arena *pool, const stored_run *run);
/* Whether its leader is ahead of all others, by more than the noise and by enough to matter. */
bool overview_has_clear_leader(const overview_row *row);
