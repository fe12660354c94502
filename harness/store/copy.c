#include "harness/store/copy.h"

#include "harness/store/record_json.h"
#include "harness/store/sql.h"

bool store_all_runs(store *db, arena *pool, run_list *out, tl_error *err) {
    return sql_select_runs(db, "SELECT * FROM runs ORDER BY id", NULL, pool, out, err);
}

bool store_runs_of_set(store *db, arena *pool, const char *shard_set, run_list *out,
                       tl_error *err) {
    return sql_select_runs(db, "SELECT * FROM runs WHERE shard_set = :set ORDER BY id",
                           json_pack("{ss}", "set", shard_set), pool, out, err);
}

stored_run *store_export_run(store *db, arena *pool, int64_t id, tl_error *err) {
    /* One snapshot, for the run may still be going. Savepoints nest in a caller's transaction. */
    if (!sql_script(db, "SAVEPOINT export", err))
        return NULL;
    stored_run *run = store_read_run(db, pool, id, err);
    bool ok = run;
    for (size_t i = 0; ok && i < run->results.count; i++)
        ok = !run->results.items[i]->sample_count ||
             store_read_samples(db, pool, run->results.items[i], err);
    tl_error later;
    return sql_script(db, "RELEASE export", ok ? err : &later) && ok ? run : NULL;
}

bool store_find_uuid(store *db, const char *uuid, int64_t *id, bool *finished, tl_error *err) {
    arena pool = {0};
    run_list found = {0};
    bool ok = sql_select(db, "SELECT id, exit_code FROM runs WHERE uuid = :uuid",
                         json_pack("{ss}", "uuid", uuid), &RUN_TYPE, &pool, &found, err);
    *id = found.count ? found.items[0]->id : 0;
    *finished = found.count && run_finished(found.items[0]);
    arena_free(&pool);
    return ok;
}

bool store_begin(store *db, tl_error *err) {
    return sql_begin(db, err);
}

bool store_end(store *db, bool ok, tl_error *err) {
    return sql_end(db, ok, err);
}

static bool import_note(store *db, int64_t run, const run_note *note, tl_error *err) {
    json_t *values = record_json(&NOTE_TYPE, note);
    int64_t id = 0;
    put(values, "run_id", json_integer(run));
    return sql_insert(db, "notes", values, &id, err);
}

bool store_import_run(store *db, const stored_run *run, int64_t *id, tl_error *err) {
    stored_run fields = *run;
    int64_t result_id = 0;
    fields.folder = sql_withheld_folder(run->folder, "");
    bool ok = sql_insert(db, "runs", record_json(&RUN_TYPE, &fields), id, err);
    FOR_EACH (note, run->notes)
        ok = ok && import_note(db, *id, note, err);
    FOR_EACH (row, run->results)
        ok = ok && sql_add_result(db, *id, row, run_device_of(run, row), &result_id, err);
    return ok;
}

bool store_delete_run(store *db, int64_t run, tl_error *err) {
    static const char *const STEPS[] = {
        "DELETE FROM samples WHERE result_id IN (SELECT id FROM outcomes WHERE run_id = :id)",
        "DELETE FROM outcomes WHERE run_id = :id", "DELETE FROM peaks WHERE run_id = :id",
        "DELETE FROM notes WHERE run_id = :id", "DELETE FROM runs WHERE id = :id"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(STEPS); i++)
        ok = sql_run(db, STEPS[i], sql_id(run), err);
    return ok;
}

bool store_label_run(store *db, int64_t run, const char *label, tl_error *err) {
    return sql_run(db, "UPDATE runs SET label = :label WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)run, "label", json_text(label)), err);
}
