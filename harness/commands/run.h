/* run: checks, and then times, kernels on every device. */
#pragma once

#include "harness/commands/outcome.h"

/* All zeros: the share of this task of a Slurm job array, if there is one; else all cases. */
typedef struct {
    int64_t number, count; /* from 1 */
} shard_request;

typedef struct {
    common_request common;
    selection_request what;
    execution_request how;
    times_request times;
    string_list builtins; /* only these built-in kernels, or "none" */
    bool baselines;       /* add the libraries at hand */
    bool untuned;         /* ignore the winners that tune has stored */
    const char *against;  /* a git revision, whose kernels are timed beside today's */
    gate_request gate;    /* for that */
    shard_request shard;
    bool resume; /* finish the interrupted run of this request, if there is one */
    bool dry_run;
} run_request;

/* Gives a run, or for a dry run a preview. */
command_outcome command_run(const run_request *request);
