/* What every format says of a run, in plain words. A list is a new JSON array of texts. */
#pragma once

#include "harness/report/report.h"

void summary_add(json_t *list, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* PASS, FAIL, SLOWER, INCOMPLETE, COMPILED where nothing was run, or TUNED where each search had a
 * winner. A filter does not change it. */
const char *summary_verdict(const json_t *run, const json_t *rows);
const char *summary_totals(arena *pool, const json_t *run, const json_t *rows);
const char *summary_name(arena *pool, const json_t *run);   /* Run 3 "nightly" */
const char *summary_origin(arena *pool, const json_t *run); /* when, where, seed and commit */
/* A device's measured limits; "" if there are none. */
const char *summary_peaks(arena *pool, const json_t *device, const json_t *rows);

/* The texts of the run's notes of one kind. */
json_t *summary_notes(const json_t *run, const char *kind);
/* Why the run is no pass, even if none of the rows failed. */
json_t *summary_problems(const json_t *run);
/* What belongs beside the verdict: those problems, shards, and what a filter hides. */
json_t *summary_remarks(const json_t *run, const json_t *rows);
/* Backends that are absent, and kernels that were built for another API than their own. */
json_t *summary_device_notes(const json_t *run, const json_t *rows);
json_t *summary_skips(const json_t *rows);
json_t *summary_warnings(const json_t *rows, bool name_kernels);
