/* How each time stands to the best library's, and to another backend's. These are worked out
 * before any filter, and kept in the results. */
#pragma once

#include "harness/report/report.h"

/* Gives `baseline_ratio` (above 1 is faster), `baseline_kernel` and `baseline_device` to the timed
 * results whose case has a passing baseline on the same card. */
void speedups_over_baselines(json_t *rows);
/* Gives `speedup` to the timed results whose case was timed on `place`, a backend or a device. */
void speedups_over_place(json_t *rows, const char *place);

bool speedups_has_baseline(const json_t *row);
/* For the rows of one case: new texts that say which baseline each device is measured against. */
json_t *speedups_name_baselines(const json_t *rows);

typedef struct {
    const char *key;     /* of a result */
    const char *heading; /* "vs cpu" */
    const char *over;    /* "cpu" */
} ratio_column;

typedef struct {
    ratio_column items[2];
    size_t count;
} ratio_columns;

/* The ratios to show, of which the first matters most. Baselines take the place of cpu. */
ratio_columns speedups_columns(arena *pool, const json_t *run, const json_t *rows);
