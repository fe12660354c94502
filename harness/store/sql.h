/* Statements with JSON values in and out. */
#pragma once

#include "harness/store/store.h"

#include <sqlite3.h>

typedef struct {
    const char *sql; /* outlives the store's use of it, so its address names it */
    sqlite3_stmt *statement;
} prepared_statement;

struct store {
    sqlite3 *connection;
    char *path;
    ARRAY(prepared_statement) statements;
    json_t *insertions; /* table: its INSERT statement */
    double folded_ns;   /* when the log was last copied into the file */
};

/* Binds the members of `values` (which it releases; may be NULL) to the :names of `sql`, with
 * objects and arrays as their text and absent members as NULL. Appends an object for each row to
 * `rows`, unless that is NULL. */
bool sql_run(store *db, const char *sql, json_t *values, json_t *rows, tl_error *err);
typedef void row_reader(sqlite3_stmt *statement, void *context);
/* The same, but calls `read` for each row. */
bool sql_each(store *db, const char *sql, json_t *values, row_reader *read, void *context,
              tl_error *err);
/* Appends a record for each row to `list`, an ARRAY of pointers in `pool`. A column fills the field
 * of its name. */
bool sql_select(store *db, const char *sql, json_t *values, const value_type *type, arena *pool,
                void *list, tl_error *err);
/* Makes `out` the runs that the query gives, ready to be shown or copied. */
bool sql_select_runs(store *db, const char *sql, json_t *values, arena *pool, run_list *out,
                     tl_error *err);
/* The values for a statement that has only :id. */
json_t *sql_id(int64_t id);
/* The first column of the first row, or 0 if there is none. */
bool sql_integer(store *db, const char *sql, json_t *values, int64_t *out, tl_error *err);
/* Adds a row to a table that has an id. Each other column is the member of that name in `row`,
 * which this releases. */
bool sql_insert(store *db, const char *table, json_t *row, int64_t *id, tl_error *err);
/* Several statements without parameters. */
bool sql_script(store *db, const char *script, tl_error *err);
/* Starts a transaction that writes. */
bool sql_begin(store *db, tl_error *err);
/* Commits if `ok`, else rolls back. */
bool sql_end(store *db, bool ok, tl_error *err);
/* Copies the write-ahead log into the file, unless that was done within `seconds`. A kill leaves
 * the log behind, and people copy the file alone. */
void sql_fold_log(store *db, double seconds);
bool sql_failure(const store *db, tl_error *err);

/* These set a run's `folder`: for storing; from its stored form to an absolute path, or to ""
 * unless the run was made with this database; and to what may leave or enter the database. */
void sql_put_folder(const store *db, json_t *run, const char *folder);
void sql_locate_folder(const store *db, json_t *run);
void sql_withhold_folder(json_t *run, const char *stand_in);

/* A stored folder as an absolute path, or "" unless the run was made with this database. */
const char *sql_located_folder(const store *db, arena *pool, const char *stored);
/* What may leave or enter the database in its place. */
const char *sql_withheld_folder(const char *stored, const char *stand_in);

/* These three work inside the caller's transaction. */

/* Adds a result from the columns of the view `results`, with `limit_ns`, and its device from the
 * columns of `devices`. */
bool sql_add_outcome(store *db, const json_t *row, const json_t *device_row, int64_t *id,
                     tl_error *err);
/* Keeps the columns of `peaks` in `row` (which it releases) for the run and device of result :id.
 */
bool sql_add_peaks(store *db, json_t *row, tl_error *err);
/* Adds a round of samples to result `id`. */
bool sql_add_timing(store *db, int64_t id, const result *r, tl_error *err);

/* Values for a statement. Empty text, NaN and infinity become NULL. */

static inline void put(json_t *row, const char *name, json_t *value) {
    json_object_set_new(row, name, value ? value : json_null());
}

static inline void put_text(json_t *row, const char *name, const char *value) {
    put(row, name, json_text(value && *value ? value : NULL));
}

static inline void put_real(json_t *row, const char *name, double value) {
    put(row, name, json_real(value));
}
