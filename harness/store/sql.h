/* Statements with JSON values in and out. */
#pragma once

#include "harness/store/store.h"

#include <sqlite3.h>

typedef struct {
    const char *sql; /* a literal, so its address names it */
    sqlite3_stmt *statement;
} prepared_statement;

struct store {
    sqlite3 *connection;
    char *path;
    ARRAY(prepared_statement) statements;
};

/* Binds the members of `values` (which it releases; may be NULL) to the :names of `sql`, with
 * objects and arrays as their text and absent members as NULL. Appends an object for each row to
 * `rows`, unless that is NULL. */
bool sql_run(store *db, const char *sql, json_t *values, json_t *rows, tl_error *err);
/* The first column of the first row, or 0 if there is none. */
bool sql_integer(store *db, const char *sql, json_t *values, int64_t *out, tl_error *err);
/* Several statements without parameters. */
bool sql_script(store *db, const char *script, tl_error *err);
/* Commits if `ok`, else rolls back. */
bool sql_end(store *db, bool ok, tl_error *err);
bool sql_failure(const store *db, tl_error *err);

/* Adds a round of samples to result `id`, inside the caller's transaction. */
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
