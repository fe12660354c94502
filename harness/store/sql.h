/* Statements that take their values as a JSON object, and give records. */
#pragma once

#include "base/json.h"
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
 * objects and arrays as their text and absent members as NULL. */
bool sql_run(store *db, const char *sql, json_t *values, tl_error *err);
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
/* The same as text, or "". */
bool sql_text(store *db, const char *sql, json_t *values, arena *pool, const char **out,
              tl_error *err);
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

/* The way to a run's folder, as it is stored. */
const char *sql_stored_folder(const store *db, arena *pool, const char *folder);
/* A stored folder as an absolute path, or "" unless the run was made with this database. */
const char *sql_located_folder(const store *db, arena *pool, const char *stored);
/* What may leave or enter the database in its place. */
const char *sql_withheld_folder(const char *stored, const char *stand_in);

/* store_add_result, inside the caller's transaction. */
bool sql_add_result(store *db, int64_t run, const stored_result *row, const stored_device *used,
                    int64_t *id, tl_error *err);

/* Sets one of a statement's values, and takes it over. */
static inline void put(json_t *values, const char *name, json_t *value) {
    json_object_set_new(values, name, value ? value : json_null());
}
