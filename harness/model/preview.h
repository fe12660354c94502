/* What a dry run finds: the plan, and what each kernel would be passed. */
#pragma once

#include "harness/model/job.h"

typedef struct {
    const char *kernel_name, *device;
    const char *skip; /* why it would not run, or NULL */
    size_t device_bytes;
} planned_task;

typedef struct {
    test_case c;
    size_t host_bytes, task_count;
    planned_task *tasks;
} planned_case;

typedef struct {
    const kernel *k;
    const char *arch; /* of a target that need not be present; else NULL */
    test_case c;
    bound_kernel bound;
} planned_launch;

typedef struct {
    size_t case_count, launch_count;
    planned_case *cases;
    planned_launch *launches; /* one for each named kernel that would run */
    string_list uncovered;    /* what a model or a suite says that its cases leave out */
    size_t runs, skips;       /* tasks */
    bool is_generated;        /* the cases are the many that `check` makes up */
} plan_preview;
