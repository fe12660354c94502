/* Showing a part of a run. */
#pragma once

#include "harness/model/run.h"

/* A result stays if it matches a word of each list that is not empty, and all of `sets`. */
typedef struct {
    string_list ops, dtypes, kernels, statuses, backends, devices;
    string_list
        sets; /* NAME=VALUE; a list, a range or several values for one name are alternatives */
} result_filter;

bool filter_is_empty(const result_filter *filter);
/* Drops the other results and their devices, and says so in the run's `filter`. A name that the
 * run does not have is an error; a status that it does not have is not. */
bool filter_apply(arena *pool, stored_run *run, const result_filter *filter, tl_error *err);
/* Fails unless some result has `word` in one of `fields`. */
bool filter_check_name(result_list rows, const result_field *fields, const char *word,
                       tl_error *err);
