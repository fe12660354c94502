/* What differs between a stored run and its replay. */
#pragma once

#include "harness/analysis/ratio.h"

/* Something that a replayed result ran under, and its stored one did not. */
typedef struct {
    enum { CIRCUMSTANCE_OF_RUN, CIRCUMSTANCE_OF_DEVICE, CIRCUMSTANCE_OF_SOURCE } kind;
    const stored_result *row; /* the replayed one */
    const char *name, *was, *is;
} changed_circumstance;

typedef enum {
    DIFFERS_IN_STATUS,
    DIFFERS_IN_INPUTS,
    DIFFERS_IN_ERROR,
    DIFFERS_IN_TIME,
    DIFFERS_IN_PRESENCE,
    DIFFERENCE_KINDS
} difference_kind;

typedef struct {
    const stored_result *was, *is; /* `is` is NULL for one that was not run again */
    time_ratio ratio;
} result_difference;

typedef struct {
    ARRAY(changed_circumstance) circumstances; /* of each result, so they repeat */
    /* Each result's weightiest only: other inputs explain another error, and so on. */
    ARRAY(result_difference) found[DIFFERENCE_KINDS];
    size_t compared, alike;
} run_differences;

/* If `moved`, the replay ran on devices of the user's choice, and results match whatever their
 * device. */
run_differences differences_find(arena *pool, const stored_run *stored, const stored_run *replayed,
                                 bool moved);
/* Its cause, or none where that only repeats its status. */
result_cause result_telling_cause(const stored_result *row);
