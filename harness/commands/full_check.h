/* The check that a tuned variant, and a tuned file's defaults, must get through. */
#pragma once

#include "harness/engine/runner.h"
#include "harness/engine/settings.h"

/* A full check of one variant, which holds for every shape. */
typedef struct {
    digest variant;
    const runner *on;
    dtype type;
    bool passed, failed;
    char summary[400];
} full_check;

typedef ARRAY(full_check) full_check_list;

/* Finds it among those that are `known`, or runs and adds it. A check that `is_kept` becomes a run
 * of its own in the user's database. */
full_check full_check_make(full_check_list *known, const run_settings *settings,
                           const kernel *variant, dtype type, runner *on, bool is_kept);
