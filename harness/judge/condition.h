/* What a kernel's failing cases have in common, and its passing ones lack. */
#pragma once

#include "harness/model/result.h"

typedef struct {
    const test_case *c;
    int64_t id; /* of the stored result */
    result_status status;
    result_cause cause;
} outcome;

typedef ARRAY(outcome) outcome_list;

/* Appends something like "cols % 4 != 0 and rows >= 2", which holds for every failure with this
 * cause, or nothing if chance could explain whatever they share. */
void condition_find(const outcome_list *outcomes, const result_cause *cause, text *out);
