#include "harness/store/sql.h"

#include "base/host.h"
#include "harness/store/receipt.h"
#include "harness/store/run_document.h"

#include <string.h>

/* Puts `state` in the place of `process`. */
static json_t *with_states(json_t *runs) {
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        put_text(run, "state",
                 json_run_finished(run)                              ? "finished"
                 : json_is_array(json_object_get(run, "shards"))     ? "incomplete"
                 : host_process_lives(json_get_text(run, "process")) ? "running"
                                                                     : "interrupted");
        json_object_del(run, "process");
    }
    return runs;
}

static json_t *for_sharing(json_t *runs) {
    for (size_t i = 0; i < json_array_size(runs); i++)
        sql_withhold_folder(json_array_get(runs, i), ".");
    return with_states(runs);
}

json_t *store_interrupted_runs(store *db, tl_error *err) {
    json_t *runs = json_array();
    if (!sql_run(db, "SELECT * FROM runs WHERE kind = 'run' AND exit_code IS NULL ORDER BY id DESC",
                 NULL, runs, err)) {
        json_decref(runs);
        return NULL;
    }
    for (size_t i = json_array_size(with_states(runs)); i-- > 0;) {
        sql_locate_folder(db, json_array_get(runs, i));
        if (!string_equal(json_get_text(json_array_get(runs, i), "state"), "interrupted"))
            json_array_remove(runs, i);
    }
    return runs;
}

static const char *without_prefix(const char *name, const char *prefix) {
    return name && string_starts_with(name, prefix) ? name + strlen(prefix) : name;
}

bool store_find_run(store *db, const char *name, int64_t *id, tl_error *err) {
    int64_t labelled = 0;
    if (!sql_integer(db, "SELECT max(id) FROM runs WHERE :name IS NULL OR CAST(id AS TEXT) = :name",
                     json_pack("{so}", "name", json_text(without_prefix(name, "id:"))), id, err) ||
        !sql_integer(db, "SELECT max(id) FROM runs WHERE label = :name",
                     json_pack("{so}", "name", json_text(without_prefix(name, "label:"))),
                     &labelled, err))
        return false;
    if (*id && labelled && *id != labelled)
        return error_set(err, "%s is one run's id and another's label; write id:%s or label:%s",
                         name, name, name);
    *id = *id ? *id : labelled;
    if (!*id && name)
        return error_set(err,
                         "%s has no run with the id or label '%s'; `tlbench list runs` shows them",
                         db->path, name);
    return *id || error_set(err, "%s holds no runs", db->path);
}

static json_t *as_document(const stored_run *run, arena *pool) {
    json_t *document = run ? receipt_json(run) : NULL;
    arena_free(pool);
    return document;
}

json_t *store_load_run(store *db, int64_t run, tl_error *err) {
    arena pool = {0};
    return as_document(store_read_run(db, &pool, run, err), &pool);
}

json_t *store_load_result(store *db, int64_t id, tl_error *err) {
    arena pool = {0};
    return as_document(store_read_result(db, &pool, id, err), &pool);
}

json_t *store_list_winners(store *db, tl_error *err) {
    json_t *rows = json_array();
    int64_t has_view = 0; /* format 1 has none */
    if (sql_integer(db, "SELECT count(*) FROM sqlite_master WHERE name = 'winners'", NULL,
                    &has_view, err) &&
        (!has_view ||
         sql_run(db,
                 "SELECT w.*, (SELECT reason FROM results r WHERE r.run_id = w.run_id"
                 " AND r.kernel = w.kernel AND r.device = w.device AND r.cause = 'defaults"
                 "')"
                 " AS fault_of_defaults FROM winners w ORDER BY started_at, id",
                 NULL, rows, err)))
        return rows;
    json_decref(rows);
    return NULL;
}

json_t *store_list_runs(store *db, tl_error *err) {
    json_t *runs = json_array();
    if (sql_run(db,
                "SELECT r.*, count(*) FILTER (WHERE status = 'pass') AS passed,"
                " count(*) FILTER (WHERE status NOT IN ('pass', 'skip')) AS failed,"
                " count(*) FILTER (WHERE status = 'skip') AS skipped"
                " FROM runs r LEFT JOIN outcomes ON run_id = r.id GROUP BY r.id ORDER BY r.id",
                NULL, runs, err))
        return for_sharing(runs);
    json_decref(runs);
    return NULL;
}
