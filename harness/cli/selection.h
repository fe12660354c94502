/* The user's kernels and the cases that `run` and `tune` are asked for. */
#pragma once

#include "harness/cli/options.h"
#include "harness/engine/settings.h"
#include "harness/model/kernel.h"

typedef struct {
    options *o;
    run_settings *settings; /* gains what is named, and what a suite or a model leaves uncovered */
    kernel_list files;
    const op_spec *op; /* --op */
    unsigned dtypes, patterns;
    case_list cases;
} selection;

/* Whether the flags name a kernel, a suite, an op or a model. */
bool selection_is_given(const options *o);
/* An error is bad usage. `out` is to be freed either way. */
bool selection_make(options *o, run_settings *settings, selection *out, tl_error *err);
void selection_free(selection *chosen);
