/* Opening a database: is it ours, and which migrations does it lack. */
#include "harness/store/sql.h"

#include "base/embedded.h"
#include "base/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x746C6263 /* "tlbc" */, BUSY_MS = 60000, RETRY_MS = 10 };

/* results/NNNN_*.sql, in order: applying the n-th makes version n. */
static const embedded_file *migration(int64_t version) {
    for (const embedded_file *file = EMBEDDED_FILES; file->path; file++)
        if (string_starts_with(file->path, "results/") &&
            strtol(path_name(file->path), NULL, 10) == version)
            return file;
    return NULL;
}

/* 0 for an empty database. */
static bool read_version(store *db, int64_t *version, tl_error *err) {
    json_t *rows = json_array();
    bool ok = sql_run(
        db,
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) AS objects"
        " FROM pragma_application_id, pragma_user_version",
        NULL, rows, err);
    const json_t *row = json_array_get(rows, 0);
    int64_t id = json_get_integer(row, "application_id"),
            objects = json_get_integer(row, "objects");
    *version = json_get_integer(row, "user_version");
    json_decref(rows);
    bool foreign = ok ? id != APPLICATION_ID && (id || objects || *version)
                      : sqlite3_errcode(db->connection) == SQLITE_NOTADB;
    if (foreign)
        return error_set(err, "%s is not a tlbench database", db->path);
    return ok && (!*version || migration(*version) ||
                  error_set(err, "%s was written by a newer tlbench (format %d)", db->path,
                            (int)*version));
}

static bool migrate(store *db, tl_error *err) {
    int64_t version = 0;
    if (!sql_begin(db, err))
        return false;
    bool ok = read_version(db, &version, err); /* again: another run may have been first */
    text script = {0};
    while (ok && migration(version + 1)) {
        text_clear(&script);
        text_printf(&script, "%s; PRAGMA application_id = %d; PRAGMA user_version = %d",
                    migration(version + 1)->data, APPLICATION_ID, (int)version + 1);
        ok = sql_script(db, script.data, err);
        version++;
    }
    text_free(&script);
    return sql_end(db, ok, err);
}

/* Changing the journal mode does not wait for other connections by itself. A file system may refuse
 * it without an error, and then each commit has to be synced. */
static bool use_write_ahead_log(store *db, tl_error *err) {
    int64_t has_log = 0;
    for (int waited = 0; !sql_script(db, "PRAGMA journal_mode = WAL", err); waited += RETRY_MS) {
        if (sqlite3_errcode(db->connection) != SQLITE_BUSY || waited > BUSY_MS)
            return false;
        sqlite3_sleep(RETRY_MS);
    }
    return sql_integer(db, "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL, &has_log,
                       err) &&
           (!has_log || sql_script(db, "PRAGMA synchronous = NORMAL", err)) &&
           sql_script(db, "PRAGMA foreign_keys = ON", err);
}

/* SQLite keeps its log beside the file that a link leads to. */
static const char *resolved(arena *pool, const char *path) {
    char *real = realpath(path, NULL);
    const char *copy = arena_string(pool, real ? real : path);
    free(real);
    return copy;
}

/* Whether the file, if there is one, and the log beside it can be written. */
static bool check_writable(const char *path, tl_error *err) {
    arena pool = {0};
    const char *real = resolved(&pool, path), *folder = path_folder(&pool, real);
    bool ok = (access(folder, W_OK) == 0 ||
               error_set(err, "%s: its folder: %s", path, strerror(errno))) &&
              (access(real, W_OK) == 0 || errno == ENOENT ||
               error_set(err, "%s: %s", path, strerror(errno)));
    arena_free(&pool);
    return ok;
}

/* As a URI, so that no file name has a special meaning. */
static store *connect(const char *path, const char *query, int flags, tl_error *err) {
    store *db = xcalloc(1, sizeof(*db));
    text uri = {0};
    db->path = xstrdup(path);
    db->insertions = json_object();
    text_append(&uri, path[0] == '/' ? "file://" : "file:./");
    for (const char *c = path; *c; c++)
        text_printf(&uri, *c == '%' || *c == '?' || *c == '#' ? "%%%02X" : "%c", *c);
    text_append(&uri, query);
    bool ok =
        (sqlite3_open_v2(uri.data, &db->connection, flags | SQLITE_OPEN_URI, NULL) == SQLITE_OK &&
         sqlite3_busy_timeout(db->connection, BUSY_MS) == SQLITE_OK) ||
        sql_failure(db, err);
    text_free(&uri);
    if (ok)
        return db;
    store_close(db);
    return NULL;
}

store *store_open_for_writing(const char *path, tl_error *err) {
    if (!check_writable(path, err))
        return NULL;
    store *db = connect(path, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    int64_t version = 0;
    if (db && read_version(db, &version, err) && use_write_ahead_log(db, err) &&
        (!migration(version + 1) || migrate(db, err)))
        return db;
    store_close(db);
    return NULL;
}

static bool begin_reading(store *db, tl_error *err) {
    int64_t version = 0;
    return sql_script(db, "PRAGMA query_only = ON", err) && read_version(db, &version, err) &&
           (version || error_set(err, "%s holds no runs", db->path));
}

/* Keeps the log's index in memory, which takes no lock and no file. */
static store *open_without_index(const char *path, tl_error *err) {
    store *db = connect(path, "?vfs=unix-none", SQLITE_OPEN_READONLY, err);
    if (db &&
        (sqlite3_db_config(db->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL) ==
             SQLITE_OK ||
         sql_failure(db, err)) &&
        sql_script(db, "PRAGMA locking_mode = EXCLUSIVE", err) && begin_reading(db, err))
        return db;
    store_close(db);
    return NULL;
}

store *store_open_for_reading(const char *path, tl_error *err) {
    if (!file_exists(path)) {
        error_set(err, "there is no database %s; run something first, or name one with --db", path);
        return NULL;
    }
    /* Readers of a write-ahead log make files beside it. Where they cannot, nobody is writing. */
    arena pool = {0};
    tl_error why_not;
    bool writable = check_writable(path, &why_not);
    bool frozen = !writable && !file_exists(arena_format(&pool, "%s-wal", resolved(&pool, path)));
    arena_free(&pool);
    store *db = connect(path, frozen ? "?immutable=1" : "",
                        writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, err);
    if (!db || begin_reading(db, err))
        return db;
    int code = sqlite3_extended_errcode(db->connection);
    store_close(db);
    bool lacks_index = code == SQLITE_IOERR_SHMOPEN || code == SQLITE_IOERR_SHMSIZE ||
                       (code & 0xFF) == SQLITE_CANTOPEN;
    return lacks_index ? open_without_index(path, err) : NULL;
}

void store_close(store *db) {
    if (!db)
        return;
    for (size_t i = 0; i < db->statements.count; i++)
        sqlite3_finalize(db->statements.items[i].statement);
    sqlite3_close(db->connection);
    free(db->statements.items);
    json_decref(db->insertions);
    free(db->path);
    free(db);
}
