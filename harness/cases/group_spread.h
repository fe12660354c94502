/* Whether a case has several groups along each axis of each stage's grid. */
#pragma once

#include "harness/model/job.h"
#include "harness/model/kernel.h"

enum { GRID_AXES = 3 * MAX_STAGES };

/* For each axis, how well the case would show a fault between groups: 0 with one group, and most
 * with three or more on a plain pattern, since two may leave the second almost no work. */
typedef struct {
    uint8_t merits[GRID_AXES];
} group_spread;

/* Zeros if the case cannot run. */
group_spread group_spread_of(const kernel *k, const test_case *c, const device_info *device);
/* Raises each merit of `best` to that of `other`. Returns whether any was lower. */
bool group_spread_raise(group_spread *best, const group_spread *other);
/* Where the kernel leaves a group's size open, this takes a usual one. */
int64_t stage_local_size(const job_stage *stage, int axis);
int64_t stage_groups(const job_stage *stage, int axis);
