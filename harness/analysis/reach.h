/* How far a pass holds, where some of the generated cases could not be run. */
#pragma once

#include "harness/model/run.h"

typedef struct {
    const char *name;
    double largest;
} param_bound;

/* A pass holds throughout if it has neither bounds nor gaps. */
typedef struct {
    const char *kernel;
    ARRAY(param_bound) bounds; /* beyond which no case was judged */
    size_t gaps;               /* cases within them that no device could judge */
    size_t unrun;              /* those, and the ones beyond the bounds */
    const stored_result *first_gap;
} pass_reach;

typedef ARRAY(pass_reach) reach_list;

/* For the results of one kernel. Where none passed or any failed, there is no pass to qualify. */
pass_reach reach_of(arena *pool, result_list rows);
bool reach_is_limited(const pass_reach *reach);
/* For the results of one kernel: whether it has verdicts, and none from a real device. */
bool kernel_is_only_simulated(result_list rows);
/* Those of a check's kernels that are limited; none for any other run. */
reach_list reach_of_run(arena *pool, const stored_run *run);
