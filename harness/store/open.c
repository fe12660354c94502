/* Opening a database: is it ours, and which migrations does it lack. */
#include "harness/store/sql.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/file_system.h"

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

typedef struct {
    int64_t application_id, version, objects;
} database_marks;

static void read_marks(sqlite3_stmt *statement, void *marks) {
    *(database_marks *)marks =
        (database_marks){sqlite3_column_int64(statement, 0), sqlite3_column_int64(statement, 1),
                         sqlite3_column_int64(statement, 2)};
}

/* 0 for an empty database. */
static bool read_version(store *db, int64_t *version, tl_error *err) {
    database_marks marks = {0};
    bool ok = sql_each(db,
                       "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                       " FROM pragma_application_id, pragma_user_version",
                       NULL, read_marks, &marks, err);
    int64_t id = marks.application_id;
    *version = marks.version;
    bool foreign = ok ? id != APPLICATION_ID && (id || marks.objects || *version)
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
           (!has_log || sql_script(db, "PRAGMA synchronous = NORMAL", err));
}

/* Whether the file, if there is one, and the log beside it can be written. */
static bool check_writable(const char *path, tl_error *err) {
    arena pool = {0};
    const char *real = path_resolve(&pool, path), *folder = path_folder(&pool, real);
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

/* SQLite keeps its files beside the one that a link leads to. */
static const char *network_of(const char *path) {
    arena pool = {0};
    const char *name = file_system_shared(path_folder(&pool, path_resolve(&pool, path)));
    arena_free(&pool);
    return name;
}

static bool has_companion(const char *path, const char *ending) {
    arena pool = {0};
    bool found = file_exists(arena_format(&pool, "%s%s", path_resolve(&pool, path), ending));
    arena_free(&pool);
    return found;
}

/* A write-ahead log is indexed in shared memory, which two machines do not share. A rollback
 * journal needs only locks. Changing to it fails while a database that came with a log is open
 * elsewhere. */
static bool use_rollback_journal(store *db, tl_error *err) {
    return sql_script(db, "PRAGMA journal_mode = DELETE", err);
}

store *store_open_for_writing(const char *path, tl_error *err) {
    if (!check_writable(path, err))
        return NULL;
    const char *network = network_of(path);
    store *db = connect(path, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, err);
    int64_t version = 0;
    if (db && read_version(db, &version, err) &&
        (network ? use_rollback_journal : use_write_ahead_log)(db, err) &&
        sql_script(db, "PRAGMA foreign_keys = ON", err) &&
        (!migration(version + 1) || migrate(db, err)))
        return db;
    int code = db ? sqlite3_errcode(db->connection) : SQLITE_OK;
    if (network && (code == SQLITE_IOERR || code == SQLITE_BUSY || code == SQLITE_PROTOCOL))
        error_set(err,
                  "%s is on a network file system (%s) where it cannot be locked (%s); name a "
                  "database on a local disk with --db, and copy it afterwards",
                  path, network, sqlite3_errmsg(db->connection));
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
    tl_error why_not;
    bool writable = check_writable(path, &why_not), has_log = has_companion(path, "-wal");
    bool frozen = !writable && !has_log && !has_companion(path, "-journal");
    if (has_log && network_of(path)) /* its index may be another machine's */
        return open_without_index(path, err);
    store *db = connect(path, frozen ? "?immutable=1" : "",
                        writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY, err);
    if (!db || begin_reading(db, err))
        return db;
    int code = sqlite3_extended_errcode(db->connection);
    store_close(db);
    bool lacks_index = code == SQLITE_IOERR_SHMOPEN || code == SQLITE_IOERR_SHMSIZE ||
                       code == SQLITE_IOERR_SHMMAP || (code & 0xFF) == SQLITE_CANTOPEN;
    bool lacks_locks = network_of(path) && (code & 0xFF) == SQLITE_IOERR;
    return lacks_index || lacks_locks ? open_without_index(path, err) : NULL;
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
