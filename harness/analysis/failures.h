/* Failures as every format tells them: one for each kernel, place and cause. */
#pragma once

#include "harness/model/run.h"

typedef struct {
    size_t count;
    const stored_result *example; /* the one that was shrunk, else the first */
    const stored_result *shown;   /* its smallest case, else itself */
    const stored_result *widest;  /* the one with the most detailed map; `shown` if that has it */
    const char *hint;             /* what most have in common and `shown` lacks; or "" */
} failure_group;

typedef ARRAY(failure_group) failure_list;

failure_list failures_group(arena *pool, result_list rows);
/* Whether another of `all` results tells of the same fault at the same line, and in more detail. */
bool failure_is_repeated(result_list all, const failure_group *failure);
