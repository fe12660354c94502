#include "harness/store/sql.h"

#include "base/clock.h"
#include "harness/store/record_json.h"

#include <stdlib.h>
#include <string.h>

bool sql_failure(const store *db, tl_error *err) {
    return error_set(err, "%s: %s", db->path, sqlite3_errmsg(db->connection));
}

static sqlite3_stmt *prepare(store *db, const char *sql) {
    for (size_t i = 0; i < db->statements.count; i++)
        if (db->statements.items[i].sql == sql)
            return db->statements.items[i].statement;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(db->connection, sql, -1, &statement, NULL) == SQLITE_OK)
        ARRAY_PUSH(&db->statements, (prepared_statement){sql, statement});
    return statement;
}

static int bind(sqlite3_stmt *statement, int index, const json_t *value) {
    if (json_is_string(value))
        return sqlite3_bind_text(statement, index, json_string_value(value), -1, SQLITE_TRANSIENT);
    if (json_is_integer(value) || json_is_boolean(value))
        return sqlite3_bind_int64(statement, index,
                                  json_is_true(value) ? 1 : json_integer_value(value));
    if (json_is_real(value))
        return sqlite3_bind_double(statement, index, json_real_value(value));
    if (json_is_object(value) || json_is_array(value))
        return sqlite3_bind_text(statement, index, json_dumps(value, JSON_COMPACT), -1, free);
    return sqlite3_bind_null(statement, index);
}

bool sql_each(store *db, const char *sql, json_t *values, row_reader *read, void *context,
              tl_error *err) {
    sqlite3_stmt *statement = prepare(db, sql);
    int code = statement ? SQLITE_OK : SQLITE_ERROR;
    for (int i = 1; code == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++)
        code = bind(statement, i,
                    json_object_get(values, sqlite3_bind_parameter_name(statement, i) + 1));
    json_decref(values);
    if (code == SQLITE_OK)
        while ((code = sqlite3_step(statement)) == SQLITE_ROW)
            if (read)
                read(statement, context);
    bool ok = code == SQLITE_DONE || sql_failure(db, err);
    sqlite3_reset(statement);
    return ok;
}

bool sql_run(store *db, const char *sql, json_t *values, tl_error *err) {
    return sql_each(db, sql, values, NULL, NULL, err);
}

/* SQLite keeps a flag as an integer, and a record or a list as the text of its JSON. */
static json_t *column_json(sqlite3_stmt *statement, int column, value_kind kind) {
    bool is_nested =
        kind == VALUE_RECORD || kind == VALUE_POINTER || kind == VALUE_LIST || kind == VALUE_MAP;
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return kind == VALUE_FLAG ? json_boolean(sqlite3_column_int(statement, column))
                                  : json_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT: return json_real(sqlite3_column_double(statement, column));
    case SQLITE_TEXT: {
        const char *contents = (const char *)sqlite3_column_text(statement, column);
        return is_nested ? json_loads(contents, 0, NULL) : json_text(contents);
    }
    default: return NULL;
    }
}

typedef struct {
    const value_type *type;
    arena *pool;
    ARRAY(void *) records;
    int *columns; /* for each field, or -1; NULL before the first row */
} record_reader;

static int column_named(sqlite3_stmt *statement, const char *name) {
    for (int i = 0; i < sqlite3_column_count(statement); i++)
        if (string_equal(sqlite3_column_name(statement, i), name))
            return i;
    return -1;
}

static void read_record(sqlite3_stmt *statement, void *context) {
    record_reader *reader = context;
    const value_type *type = reader->type;
    if (!reader->columns) {
        reader->columns = xcalloc(type->count, sizeof(int));
        for (size_t i = 0; i < type->count; i++)
            reader->columns[i] = column_named(statement, type->fields[i].name);
    }
    void *record = record_new(reader->pool, type);
    for (size_t i = 0; i < type->count; i++) {
        int column = reader->columns[i];
        json_t *value =
            column < 0 ? NULL : column_json(statement, column, type->fields[i].type->kind);
        field_read(reader->pool, type, value || column < 0 ? value : json_null(), record, i);
        json_decref(value);
    }
    ARENA_PUSH(reader->pool, &reader->records, record);
}

bool sql_select(store *db, const char *sql, json_t *values, const value_type *type, arena *pool,
                void *list, tl_error *err) {
    record_reader reader = {.type = type, .pool = pool};
    memcpy(&reader.records, list, sizeof(reader.records));
    bool ok = sql_each(db, sql, values, read_record, &reader, err);
    memcpy(list, &reader.records, sizeof(reader.records));
    free(reader.columns);
    return ok;
}

json_t *sql_id(int64_t id) {
    return json_pack("{sI}", "id", (json_int_t)id);
}

static void keep_first(sqlite3_stmt *statement, void *context) {
    json_t **first = context;
    if (!*first)
        *first = column_json(statement, 0, VALUE_TEXT);
}

bool sql_integer(store *db, const char *sql, json_t *values, int64_t *out, tl_error *err) {
    json_t *first = NULL;
    bool ok = sql_each(db, sql, values, keep_first, &first, err);
    *out = json_integer_value(first);
    json_decref(first);
    return ok;
}

bool sql_text(store *db, const char *sql, json_t *values, arena *pool, const char **out,
              tl_error *err) {
    json_t *first = NULL;
    bool ok = sql_each(db, sql, values, keep_first, &first, err);
    *out = json_is_string(first) ? arena_string(pool, json_string_value(first)) : "";
    json_decref(first);
    return ok;
}

static const char *insertion(store *db, const char *table, tl_error *err) {
    arena pool = {0};
    const char *sql = "";
    if (!json_object_get(db->insertions, table) &&
        sql_text(db,
                 "SELECT printf('INSERT INTO %s (%s) VALUES (%s)', :table, group_concat(name),"
                 " group_concat(':' || name)) FROM pragma_table_info(:table) WHERE name != 'id'",
                 json_pack("{ss}", "table", table), &pool, &sql, err))
        json_object_set_new(db->insertions, table, json_string(sql));
    arena_free(&pool);
    return json_string_value(json_object_get(db->insertions, table));
}

bool sql_insert(store *db, const char *table, json_t *row, int64_t *id, tl_error *err) {
    const char *sql = insertion(db, table, err);
    if (!sql)
        json_decref(row);
    bool ok = sql && sql_run(db, sql, row, err);
    *id = ok ? sqlite3_last_insert_rowid(db->connection) : 0;
    return ok;
}

bool sql_begin(store *db, tl_error *err) {
    return sql_run(db, "BEGIN IMMEDIATE", NULL, err);
}

bool sql_script(store *db, const char *script, tl_error *err) {
    return sqlite3_exec(db->connection, script, NULL, NULL, NULL) == SQLITE_OK ||
           sql_failure(db, err);
}

bool sql_end(store *db, bool ok, tl_error *err) {
    if (ok && sql_run(db, "COMMIT", NULL, err))
        return true;
    sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL,
                 NULL); /* the first error is the one to tell */
    return false;
}

void sql_fold_log(store *db, double seconds) {
    if (clock_ns() - db->folded_ns < seconds * 1e9)
        return;
    /* If this fails, the log still has everything. */
    sqlite3_wal_checkpoint_v2(db->connection, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    db->folded_ns = clock_ns();
}
