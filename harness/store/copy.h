/* Whole runs into and out of a database, as the documents of store_load_run. */
#pragma once

#include "harness/store/store.h"

/* The rows of `runs`, oldest first: all of them, or those of one set of shards. */
json_t *store_runs(store *db, tl_error *err);
json_t *store_runs_of_set(store *db, const char *shard_set, tl_error *err);
/* A run whose timed results also have their `samples`. */
json_t *store_export_run(store *db, int64_t run, tl_error *err);
/* `*id` is 0 unless the database has a run with this uuid; then `*finished` says if it ended. */
bool store_find_uuid(store *db, const char *uuid, int64_t *id, bool *finished, tl_error *err);

/* The calls below belong between these two, so that all of them happen or none. store_end commits
 * if `ok`. */
bool store_begin(store *db, tl_error *err);
bool store_end(store *db, bool ok, tl_error *err);

/* The document must have passed run_document_check. Its ids are not kept. */
bool store_import_run(store *db, const json_t *document, int64_t *id, tl_error *err);
bool store_delete_run(store *db, int64_t run, tl_error *err);
bool store_label_run(store *db, int64_t run, const char *label, tl_error *err);
