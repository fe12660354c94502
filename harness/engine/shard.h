/* Splitting cases over machines. The split depends on the cases alone, never on the machine. */
#pragma once

#include "harness/engine/settings.h"
#include "harness/model/kernel.h"

/* Keeps the cases of shard `settings->shard.number`, in their order, and fills in the rest of
 * `settings->shard`. */
void shard_take(run_settings *settings, const kernel_list *kernels, case_list *cases);
