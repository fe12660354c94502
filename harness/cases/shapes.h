/* The cases that `check` makes for a kernel. See docs/checking.md. */
#pragma once

#include "harness/model/kernel.h"

typedef enum {
    EFFORT_SANITIZE, /* a few small cases, for tools that are thousands of times slower */
    EFFORT_QUICK,    /* a sample of the small cases */
    EFFORT_NORMAL,
    EFFORT_THOROUGH,
    EFFORT_RANDOM, /* one batch of random cases; another seed gives another */
} check_effort;

typedef struct {
    const kernel *k;
    const device_info *device;
    /* The seed, and the parameters that the user has set, which stay as they are. */
    test_case fixed;
    unsigned dtypes;
    unsigned patterns; /* 0: all that suit the op */
    check_effort effort;
    /* Unless NULL, it gets the cases that need steps of their own: copies of those that need more
     * groups than the grid ever has, and those of wide_indices.c. */
    case_list *past_caps;
} shape_request;

/* Appends complete cases that the kernel admits, cheapest first. Lines on what they leave out go
 * to `notes`. Finding none is ERROR_UNSUPPORTED; any other error is a fault of the header. */
bool shapes_generate(const shape_request *request, case_list *out, text *notes, tl_error *err);
