/* Finishing the latest interrupted run, when all that is known of it is in the database. */
#pragma once

#include "harness/commands/run.h"

typedef struct {
    char **words;       /* of its command line, from "run" to a NULL */
    const char *folder; /* "" if it was not made with this database */
    uint64_t seed;
    shard_request shard;
} interrupted_run;

/* An error is bad usage. */
bool resume_find_latest(arena *pool, const common_request *common, interrupted_run *out,
                        tl_error *err);

typedef struct {
    common_request common;
    interrupted_run run;
    run_request recalled; /* what its words ask for */
    bool redirects;       /* `common` says where the report goes, and not `recalled` */
} resume_request;

/* Gives a run. The process moves to the run's folder, and stays there. */
command_outcome command_resume(const resume_request *request);
