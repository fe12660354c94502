/* Where runs started. The column `folder` has the way there from the database's own folder. It is
 * empty for a run that was merged in, and absolute for one that an earlier version stored. */
#include "harness/store/sql.h"

#include "base/file.h"

static const char *home_of(arena *pool, const store *db) {
    return path_folder(pool, path_resolve(pool, db->path));
}

const char *sql_stored_folder(const store *db, arena *pool, const char *folder) {
    return path_relative(pool, home_of(pool, db), folder);
}

const char *sql_located_folder(const store *db, arena *pool, const char *stored) {
    return *stored && *stored != '/'
               ? path_resolve(pool, path_join(pool, home_of(pool, db), stored))
               : "";
}

const char *sql_withheld_folder(const char *stored, const char *stand_in) {
    return *stored == '/' ? stored : stand_in;
}

const char *store_run_folder(store *db, const char *uuid, arena *pool) {
    const char *stored = "";
    tl_error ignored;
    sql_text(db, "SELECT folder FROM runs WHERE uuid = :uuid",
             json_pack("{so}", "uuid", json_text(uuid)), pool, &stored, &ignored);
    return sql_located_folder(db, pool, stored);
}

typedef struct {
    const store *db;
    arena *pool;
    kernel_use_list *uses;
} use_reader;

static const char *column_text(arena *pool, sqlite3_stmt *statement, int column) {
    const char *contents = (const char *)sqlite3_column_text(statement, column);
    return contents ? arena_string(pool, contents) : "";
}

static void read_use(sqlite3_stmt *statement, void *context) {
    const use_reader *reader = context;
    const char *folder = column_text(reader->pool, statement, 0);
    ARENA_PUSH(reader->pool, reader->uses,
               (kernel_use){.folder = sql_located_folder(reader->db, reader->pool, folder),
                            .source_hash = column_text(reader->pool, statement, 1)});
}

bool store_read_kernel_uses(store *db, arena *pool, const char *kernel_name, kernel_use_list *out,
                            tl_error *err) {
    *out = (kernel_use_list){0};
    return sql_each(db,
                    "SELECT folder, source_hash FROM runs JOIN results ON run_id = runs.id"
                    " WHERE kernel = :name GROUP BY folder, source_hash ORDER BY max(run_id) DESC",
                    json_pack("{so}", "name", json_text(kernel_name)), read_use,
                    &(use_reader){db, pool, out}, err);
}
