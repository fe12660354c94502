/* What every format says of a run, in plain words. All that these give lives in `pool`. */
#pragma once

#include "harness/analysis/coverage.h"

void summary_add(arena *pool, string_list *lines, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

const char *summary_totals(arena *pool, const stored_run *run);
const char *summary_name(arena *pool, const stored_run *run);   /* Run 3 "nightly" */
const char *summary_origin(arena *pool, const stored_run *run); /* when, where, seed and commit */
/* A device's measured limits; "" if there are none. */
const char *summary_peaks(arena *pool, const stored_run *run, const stored_device *used);

/* Why the run is no pass, even if none of its results failed. */
string_list summary_problems(arena *pool, const stored_run *run);
/* What belongs beside the verdict: those problems, what was left out, shards and filters. */
string_list summary_remarks(arena *pool, const stored_run *run);
/* Backends that are absent, and kernels that were built for another API than their own. */
string_list summary_device_notes(arena *pool, const stored_run *run);
string_list summary_skips(arena *pool, result_list rows);
string_list summary_warnings(arena *pool, result_list rows, bool name_kernels);

/* "my.cu on cuda:0: 120 cases passed" */
const char *summary_coverage_title(arena *pool, const kernel_coverage *covered);
/* What was and was not covered. Unless `in_full`, a sample that has passed tells only its gaps. */
string_list summary_coverage_lines(arena *pool, const kernel_coverage *covered, bool in_full);
