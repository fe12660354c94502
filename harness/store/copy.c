#include "harness/store/copy.h"

#include "harness/store/run_document.h"
#include "harness/store/sql.h"

static json_t *select_rows(store *db, const char *sql, json_t *values, tl_error *err) {
    json_t *rows = json_array();
    if (sql_run(db, sql, values, rows, err))
        return rows;
    json_decref(rows);
    return NULL;
}

json_t *store_runs(store *db, tl_error *err) {
    return select_rows(db, "SELECT * FROM runs ORDER BY id", NULL, err);
}

json_t *store_runs_of_set(store *db, const char *shard_set, tl_error *err) {
    return select_rows(db, "SELECT * FROM runs WHERE shard_set = :set ORDER BY id",
                       json_pack("{ss}", "set", shard_set), err);
}

json_t *store_export_run(store *db, int64_t run, tl_error *err) {
    /* One snapshot, for the run may still be going. Savepoints nest in a caller's transaction. */
    if (!sql_script(db, "SAVEPOINT export", err))
        return NULL;
    json_t *document = store_load_run(db, run, err), *row;
    bool ok = document;
    size_t i;
    json_array_foreach (json_object_get(document, "results"), i, row) {
        if (!ok || !json_get_integer(row, "sample_count"))
            continue;
        json_t *samples =
            select_rows(db, "SELECT round, position, ns FROM samples WHERE result_id = :id",
                        json_incref(row), err);
        ok = json_object_set_new(row, "samples", samples) == 0;
    }
    tl_error later;
    if (sql_script(db, "RELEASE export", ok ? err : &later) && ok)
        return document;
    json_decref(document);
    return NULL;
}

bool store_find_uuid(store *db, const char *uuid, int64_t *id, bool *finished, tl_error *err) {
    json_t *rows = select_rows(db, "SELECT id, exit_code FROM runs WHERE uuid = :uuid",
                               json_pack("{ss}", "uuid", uuid), err);
    bool ok = rows;
    *id = json_get_integer(json_array_get(rows, 0), "id");
    *finished = json_run_finished(json_array_get(rows, 0));
    json_decref(rows);
    return ok;
}

bool store_begin(store *db, tl_error *err) {
    return sql_begin(db, err);
}

bool store_end(store *db, bool ok, tl_error *err) {
    return sql_end(db, ok, err);
}

/* A copy of `row` that refers to its owner. */
static json_t *owned(const json_t *row, const char *column, int64_t owner) {
    json_t *copy = json_copy((json_t *)row);
    put(copy, column, json_integer(owner));
    return copy;
}

static bool import_result(store *db, const json_t *run, int64_t run_id, const json_t *given,
                          tl_error *err) {
    const json_t *place = json_run_device_of(run, given),
                 *samples = json_object_get(given, "samples");
    json_t *row = owned(given, "run_id", run_id);
    int64_t id = 0;
    put_real(row, "limit_ns",
             json_get_number(row, "limit_share") * json_get_number(row, "median_ns"));
    bool ok =
        sql_add_outcome(db, row, place, &id, err) &&
        (!json_get_integer(row, "sample_count") || sql_add_peaks(db, owned(place, "id", id), err));
    for (size_t i = 0; ok && i < json_array_size(samples); i++)
        ok = sql_run(db, "INSERT INTO samples VALUES (:id, :round, :position, :ns)",
                     owned(json_array_get(samples, i), "id", id), NULL, err);
    json_decref(row);
    return ok;
}

bool store_import_run(store *db, const json_t *document, int64_t *id, tl_error *err) {
    json_t *run = json_object_get(document, "run");
    const json_t *notes = json_object_get(run, "notes");
    const json_t *results = json_object_get(document, "results");
    int64_t note_id = 0;
    json_t *row = json_copy(run);
    sql_withhold_folder(row, "");
    bool ok = sql_insert(db, "runs", row, id, err);
    for (size_t i = 0; ok && i < json_array_size(notes); i++)
        ok = sql_insert(db, "notes", owned(json_array_get(notes, i), "run_id", *id), &note_id, err);
    for (size_t i = 0; ok && i < json_array_size(results); i++)
        ok = import_result(db, run, *id, json_array_get(results, i), err);
    return ok;
}

bool store_delete_run(store *db, int64_t run, tl_error *err) {
    static const char *const STEPS[] = {
        "DELETE FROM samples WHERE result_id IN (SELECT id FROM outcomes WHERE run_id = :id)",
        "DELETE FROM outcomes WHERE run_id = :id", "DELETE FROM peaks WHERE run_id = :id",
        "DELETE FROM notes WHERE run_id = :id", "DELETE FROM runs WHERE id = :id"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(STEPS); i++)
        ok = sql_run(db, STEPS[i], json_pack("{sI}", "id", (json_int_t)run), NULL, err);
    return ok;
}

bool store_label_run(store *db, int64_t run, const char *label, tl_error *err) {
    return sql_run(db, "UPDATE runs SET label = :label WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)run, "label", json_text(label)), NULL,
                   err);
}
