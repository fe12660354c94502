/* The results database. All SQL is in this folder. One thread uses a store at a time. */
#pragma once

#include "harness/model/run.h"

typedef struct store store;

/* Creates the database or migrates it. A file that is not ours, or is from a newer version, is
 * refused and left untouched. */
store *store_open_for_writing(const char *path, tl_error *err);
/* Creates and changes nothing. */
store *store_open_for_reading(const char *path, tl_error *err);
void store_close(store *db);

/* Writing. Each call commits before it returns. */

/* Stores its fields, with a new uuid, this version and the time. Its `folder` is absolute. */
bool store_begin_run(store *db, const stored_run *run, int64_t *id, tl_error *err);
/* Hands the latest interrupted run with this plan to `process`, without its skips and its notes,
 * which may have been about the interruption. It gets a new id if that is needed to make it the
 * latest run. Both ids are 0 if there is none. */
bool store_reopen_run(store *db, const char *plan_hash, const char *process, int64_t *old_id,
                      int64_t *id, tl_error *err);
/* With its samples. */
bool store_add_result(store *db, int64_t run, const stored_result *row, const stored_device *used,
                      int64_t *id, tl_error *err);
/* Stores the last round of a result that has gained one, and the figures that sum up all. */
bool store_add_round(store *db, const stored_result *row, tl_error *err);
bool store_add_warning(store *db, int64_t id, const char *warning, tl_error *err);
/* Makes a failure, without a time, of a result that had passed. */
bool store_overturn(store *db, int64_t id, const result *r, tl_error *err);
/* Makes a winner of a candidate of tune, for the kernel that has the hash `untuned`. */
bool store_set_winner(store *db, int64_t id, digest untuned, const char *evidence, tl_error *err);
/* Attaches the smallest case that fails as result `id` does, and what the failures share. */
bool store_set_smallest(store *db, int64_t id, const result *smallest, const char *condition,
                        tl_error *err);
bool store_add_note(store *db, int64_t run, const run_note *note, tl_error *err);
bool store_finish_run(store *db, int64_t run, int exit_code, tl_error *err);

/* Reading */

/* `name` is a run's id or label (its latest run), or NULL for the latest of all. Where it
 * is one run's id and another's label, "id:" or "label:" must come before it. */
bool store_find_run(store *db, const char *name, int64_t *id, tl_error *err);
/* With its devices, notes and results. */
stored_run *store_read_run(store *db, arena *pool, int64_t id, tl_error *err);
/* The run of the result with this id, with that result alone. */
stored_run *store_read_result(store *db, arena *pool, int64_t id, tl_error *err);
/* Fills in the `samples` of a result that was read from this database. */
bool store_read_samples(store *db, arena *pool, stored_result *row, tl_error *err);
/* One result with its `samples`, and nothing of its run. */
stored_result *store_read_timed_result(store *db, arena *pool, int64_t id, tl_error *err);
/* Every run, oldest first, with its counts in the place of its devices, notes and results. */
bool store_read_runs(store *db, arena *pool, run_list *out, tl_error *err);
/* The runs that `run` began and whose process has gone, the latest first, with their own fields
 * only. Each `folder` is absolute, or "" if the run was not made with this database. */
bool store_read_interrupted(store *db, arena *pool, run_list *out, tl_error *err);
/* Oldest first. */
bool store_read_winners(store *db, arena *pool, winner_list *out, tl_error *err);

typedef struct {
    const char *folder; /* as store_read_interrupted gives it */
    const char *source_hash;
} kernel_use;

typedef ARRAY(kernel_use) kernel_use_list;

/* Where runs had that kernel, and in which version; the latest first. */
bool store_read_kernel_uses(store *db, arena *pool, const char *kernel_name, kernel_use_list *out,
                            tl_error *err);
/* Likewise the folder of the run with this uuid; "" if there is none. */
const char *store_run_folder(store *db, const char *uuid, arena *pool);
