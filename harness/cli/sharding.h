/* --shard, and its default in a task of a Slurm job array. */
#pragma once

#include "harness/cli/options.h"
#include "harness/engine/shard.h"

/* Leaves this shard's cases in `cases`, or all of them if the command is not split. An error is bad
 * usage. */
bool cli_take_shard(const options *o, const kernel_list *kernels, case_list *cases,
                    run_settings *settings, tl_error *err);
