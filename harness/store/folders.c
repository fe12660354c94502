/* Where runs started. The column `folder` has the way there from the database's own folder. It is
 * empty for a run that was merged in, and absolute for one that an earlier version stored. */
#include "harness/store/sql.h"

#include "base/file.h"

static const char *home_of(arena *pool, const store *db) {
    return path_folder(pool, path_resolve(pool, db->path));
}

void sql_put_folder(const store *db, json_t *run, const char *folder) {
    arena pool = {0};
    put(run, "folder", json_text(path_relative(&pool, home_of(&pool, db), folder)));
    arena_free(&pool);
}

void sql_locate_folder(const store *db, json_t *run) {
    arena pool = {0};
    const char *way = json_get_text(run, "folder");
    put(run, "folder",
        json_text(*way && *way != '/'
                      ? path_resolve(&pool, path_join(&pool, home_of(&pool, db), way))
                      : ""));
    arena_free(&pool);
}

const char *sql_located_folder(const store *db, arena *pool, const char *stored) {
    return *stored && *stored != '/'
               ? path_resolve(pool, path_join(pool, home_of(pool, db), stored))
               : "";
}

const char *sql_withheld_folder(const char *stored, const char *stand_in) {
    return *stored == '/' ? stored : stand_in;
}

void sql_withhold_folder(json_t *run, const char *stand_in) {
    if (*json_get_text(run, "folder") != '/')
        put(run, "folder", json_string(stand_in));
}

const char *store_run_folder(store *db, const char *uuid, arena *pool) {
    json_t *rows = json_array();
    tl_error ignored;
    if (sql_run(db, "SELECT folder FROM runs WHERE uuid = :uuid",
                json_pack("{so}", "uuid", json_text(uuid)), rows, &ignored) &&
        json_array_size(rows))
        sql_locate_folder(db, json_array_get(rows, 0));
    const char *folder = arena_string(pool, json_get_text(json_array_get(rows, 0), "folder"));
    json_decref(rows);
    return folder;
}

json_t *store_kernel_folders(store *db, const char *kernel_name, tl_error *err) {
    json_t *rows = json_array();
    if (!sql_run(db,
                 "SELECT folder, source_hash FROM runs JOIN results ON run_id = runs.id"
                 " WHERE kernel = :name GROUP BY folder, source_hash ORDER BY max(run_id) DESC",
                 json_pack("{so}", "name", json_text(kernel_name)), rows, err)) {
        json_decref(rows);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(rows); i++)
        sql_locate_folder(db, json_array_get(rows, i));
    return rows;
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
