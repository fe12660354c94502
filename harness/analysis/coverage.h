/* The verdict of `check` on one kernel in one place, and what it covers. */
#pragma once

#include "harness/analysis/reach.h"
#include "harness/analysis/results.h"
#include "harness/analysis/verdict.h"

typedef struct {
    const char *name;
    double least, most;
} param_range;

typedef struct {
    result_list rows;     /* at least one */
    verdict_kind verdict; /* PASS, FAIL or SKIP */
    result_counts counts;
    size_t unjudged;        /* cases on which the reference failed */
    size_t beyond_budget;   /* cases that the simulator left out */
    bool is_only_simulated; /* no real device has judged the kernel */
    bool is_values_only;    /* the simulator should have seen the kernel, and could not */
    pass_reach reach;
    const stored_result *closest; /* to its error limit; NULL if any failed */
    result_list judged;           /* those whose values were compared */
    ARRAY(param_range) ranges;    /* of those */
    size_t strided;               /* how many of those have a stride that is not the usual one */
    result_groups gaps;           /* skips, by their reasons */
    const run_note *sample;       /* says that these are only a sample; else NULL */
    note_list notes;              /* others about this kernel there */
} kernel_coverage;

typedef ARRAY(kernel_coverage) coverage_list;

/* What checks of this kind leave out, whatever the kernel. */
typedef struct {
    const char *what;
    string_list kernels; /* whose pass it limits */
    bool is_for_all;     /* that have passed */
} untried_thing;

typedef ARRAY(untried_thing) untried_list;

/* Each thing once, and only for kernels that have passed, for no other verdict rests on it. */
untried_list coverage_untried(arena *pool, const stored_run *run);
/* Of all kernels and places, failures first, and then real devices; none unless the run is a check.
 */
coverage_list coverage_of_run(arena *pool, const stored_run *run);
