/* Splitting cases over machines. The split depends on the cases alone, never on the machine. */
#pragma once

#include "harness/run/settings.h"
#include "harness/spec/kernel.h"

/* Keeps the cases of shard `settings->shard.number`, in their order, and fills in the rest of
 * `settings->shard`. */
void shard_take(run_settings *settings, const kernel_list *kernels, case_list *cases);
