/* The run that a group of shards makes up: its fields, its notes and its exit code. */
#pragma once

#include "harness/analysis/shard_group.h"

/* The group has at least one shard. The run has no exit code while one is missing or unfinished. */
stored_run *merged_run_of(arena *pool, shard_group g, const char *command);
