#include "harness/commands/stored_run.h"

#include "base/file.h"
#include "harness/store/receipt.h"
#include "harness/store/store.h"

static stored_run *load_from(arena *pool, const char *database, const char *name, tl_error *err) {
    int64_t id = 0;
    store *db = store_open_for_reading(database, err);
    stored_run *run =
        db && store_find_run(db, name, &id, err) ? store_read_run(db, pool, id, err) : NULL;
    store_close(db);
    return run;
}

stored_run *stored_run_load(arena *pool, const char *database, const char *name, tl_error *err) {
    stored_run *run = load_from(pool, database, name, err);
    bool looks_like_file =
        name && (string_ends_with(name, ".db") || string_ends_with(name, ".json"));
    if (run && looks_like_file && file_exists(name)) {
        error_set(err, "%s is both a file and a run of %s; write ./%s or label:%s", name, database,
                  name, name);
        return NULL;
    }
    if (run || !name || !(looks_like_file || file_exists(name)))
        return run;
    return receipt_is_in(name) ? receipt_read(pool, name, err) : load_from(pool, name, NULL, err);
}
