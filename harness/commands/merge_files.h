/* Joining the runs of databases and JSON files into one database. See docs/ci.md. */
#pragma once

#include "harness/analysis/shard_group.h"
#include "harness/store/store.h"

/* One run of the merged database: a run of a file, or shards of several. */
typedef struct {
    const char *path; /* the file that it, or its earliest shard, came from */
    size_t order;
    stored_run *run;
    bool is_whole;     /* else it has only its own fields, and the rest is read when it is needed */
    shard_group group; /* empty unless it is sharded */

    /* merge_write fills in these. */
    int64_t id;
    bool added; /* else the database had it already */
} merge_entry;

typedef ARRAY(merge_entry) merge_list;

/* Reads the files into `pool` and groups their shards, oldest first. An error is a bad input file.
 */
bool merge_read(arena *pool, const string_list *paths, merge_list *out, tl_error *err);
/* Adds what `db` lacks: all of it, or nothing. Shards that `db` holds from before join the new ones
 * in a run that takes their place. `command` and `label` (or NULL) are for such runs. */
bool merge_write(store *db, arena *pool, merge_list *entries, const char *command,
                 const char *label, tl_error *err);
