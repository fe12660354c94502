/* What a kernel's failing cases have in common, and its passing ones lack. */
#pragma once

#include "harness/model/result.h"

typedef struct {
    const test_case *c;
    int64_t id; /* of the stored result */
    result_status status;
    result_cause cause;
} judged_case;

typedef ARRAY(judged_case) judged_case_list;

/* Appends something like "cols % 4 != 0 and rows >= 2", which holds for every failure with this
 * cause, or nothing if chance could explain whatever they share. `shrunk` has the bits of the sizes
 * whose least failing value was searched for to the end. Others are bounded by what has passed. */
void condition_find(const judged_case_list *judged, const result_cause *cause, unsigned shrunk,
                    text *out);
