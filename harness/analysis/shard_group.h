/* Shards that belong together. */
#pragma once

#include "harness/model/run.h"

/* Item i is the run of shard i + 1 with its results, and NULL while that is missing. */
typedef run_list shard_group;

/* From a shard, or from a run that was merged from some. It sets each result's `shard`. */
shard_group shard_group_of(arena *pool, const stored_run *run);

/* Whether they are of one set, and no shard was finished once in each by different runs. */
bool shard_groups_fit(shard_group a, shard_group b);
/* Whether `g` already has all that `other` could add to it. */
bool shard_group_covers(shard_group g, shard_group other);
/* Takes from a group that fits the shards that `g` lacks, or has only unfinished. */
void shard_group_absorb(shard_group *g, shard_group other);
