/* Shards that belong together, and the run that they make up. */
#pragma once

#include "base/json.h"

/* Element i of each list is for shard i + 1, and null while that is missing. */
typedef struct {
    json_t *runs, *results;
} shard_group;

bool json_run_is_sharded(const json_t *run);
/* From a shard, or from a run that was merged from some. `results` may be NULL. */
shard_group shard_group_of(const json_t *run, const json_t *results);
void shard_group_free(shard_group *g);

/* Whether they are of one set, and no shard was finished once in each by different runs. */
bool shard_groups_fit(const shard_group *a, const shard_group *b);
/* Whether `g` already has all that `other` could add to it. */
bool shard_group_covers(const shard_group *g, const shard_group *other);
/* Takes from a group that fits the shards that `g` lacks, or has only unfinished. */
void shard_group_absorb(shard_group *g, const shard_group *other);

/* The merged run's document. It has no exit code while a shard is missing or unfinished. */
json_t *shard_group_document(const shard_group *g, const char *command);
