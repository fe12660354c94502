/* Whole runs into and out of a database. */
#pragma once

#include "harness/store/store.h"

/* Runs with their own fields only, oldest first: all of them, or those of one set of shards. */
bool store_all_runs(store *db, arena *pool, run_list *out, tl_error *err);
bool store_runs_of_set(store *db, arena *pool, const char *shard_set, run_list *out, tl_error *err);
/* A run whose timed results also have their `samples`. */
stored_run *store_export_run(store *db, arena *pool, int64_t id, tl_error *err);
/* `*id` is 0 unless the database has a run with this uuid; then `*finished` says if it ended. */
bool store_find_uuid(store *db, const char *uuid, int64_t *id, bool *finished, tl_error *err);

/* The calls below belong between these two, so that all of them happen or none. store_end commits
 * if `ok`. */
bool store_begin(store *db, tl_error *err);
bool store_end(store *db, bool ok, tl_error *err);

/* The run must have passed receipt_check. Its ids are not kept. */
bool store_import_run(store *db, const stored_run *run, int64_t *id, tl_error *err);
bool store_delete_run(store *db, int64_t run, tl_error *err);
bool store_label_run(store *db, int64_t run, const char *label, tl_error *err);
