/* compare: the regression gate. See docs/comparing.md. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    const char *base, *newer; /* as stored_run_load takes them */
    gate_request gate;
    bool allow_different; /* devices or cache modes */
} compare_request;

/* Gives a comparison. */
command_outcome command_compare(const compare_request *request);
