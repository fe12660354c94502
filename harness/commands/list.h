/* list: what is built in, or stored. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    list_subject subject;
    const char *op; /* only this one */
    bool baselines; /* among the kernels */
} listing_request;

/* Gives a listing. */
command_outcome command_list(const listing_request *request);
