/* replay: runs a stored result, or a whole run, again, and notes what differs. */
#pragma once

#include "harness/commands/outcome.h"

/* What it leaves open is taken from the stored run. */
typedef struct {
    common_request common;
    const char *run;   /* as stored_run_load takes it; NULL for one result */
    int64_t result_id; /* of that result */
    execution_request how;
    times_request times;
} replay_request;

/* Gives a run. */
command_outcome command_replay(const replay_request *request);
