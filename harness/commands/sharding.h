/* The shard that a run asks for, and its default in a task of a Slurm job array. */
#pragma once

#include "harness/commands/run.h"
#include "harness/engine/shard.h"

/* Leaves this shard's cases in `cases`, or all of them if the command is not split. An error is bad
 * usage. */
bool sharding_apply(const run_request *request, const kernel_list *kernels, case_list *cases,
                    run_settings *settings, tl_error *err);
