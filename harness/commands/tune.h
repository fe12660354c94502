/* tune: searches a kernel's tune space for its fastest settings. See docs/tuning.md. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    selection_request what;
    execution_request how;
    cache_request cache;
    double budget_s; /* for the searches; the winners' checks come on top */
} tune_request;

/* Gives the run of the candidates. */
command_outcome command_tune(const tune_request *request);
