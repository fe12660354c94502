/* Reading runs, results and winners. */
#include "harness/store/sql.h"

#include "base/host.h"
#include "harness/store/wording.h"

#include <string.h>

/* Turns `process` into `state`, and readies the fields for a reader. */
static void settle(arena *pool, stored_run *run) {
    run->state = run_finished(run)                  ? STATE_FINISHED
                 : run_is_merged(run)               ? STATE_INCOMPLETE
                 : host_process_lives(run->process) ? STATE_RUNNING
                                                    : STATE_INTERRUPTED;
    field_clear(&RUN_TYPE, run, RUN_process, BLANK_ABSENT);
    wording_classify(pool, run);
}

bool sql_select_runs(store *db, const char *sql, json_t *values, arena *pool, run_list *out,
                     tl_error *err) {
    *out = (run_list){0};
    bool ok = sql_select(db, sql, values, &RUN_TYPE, pool, out, err);
    FOR_EACH (run, *out) {
        run->folder = sql_withheld_folder(run->folder, ".");
        settle(pool, run);
    }
    return ok;
}

bool store_read_interrupted(store *db, arena *pool, run_list *out, tl_error *err) {
    run_list unfinished = {0};
    bool ok = sql_select(
        db, "SELECT * FROM runs WHERE kind = 'run' AND exit_code IS NULL ORDER BY id DESC", NULL,
        &RUN_TYPE, pool, &unfinished, err);
    *out = (run_list){0};
    FOR_EACH (run, unfinished) {
        run->folder = sql_located_folder(db, pool, run->folder);
        settle(pool, run);
        if (run->state == STATE_INTERRUPTED)
            ARENA_PUSH(pool, out, run);
    }
    return ok;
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

static bool read_parts(store *db, arena *pool, stored_run *run, tl_error *err) {
    run->blanks[RUN_devices] = run->blanks[RUN_notes] = BLANK_USUAL;
    return sql_select(db,
                      "SELECT device, backend, name, driver, compiler, arch, software, bandwidth,"
                      " f32_flops, f64_flops, matrix_flops, nullif(sanitizer, '') AS sanitizer"
                      " FROM devices JOIN (SELECT device_id, min(position) AS first FROM outcomes"
                      " WHERE run_id = :id GROUP BY device_id) AS used ON used.device_id = id"
                      " LEFT JOIN peaks ON run_id = :id AND peaks.device_id = id"
                      " ORDER BY backend != 'cpu', first",
                      sql_id(run->id), &DEVICE_TYPE, pool, &run->devices, err) &&
           sql_select(db, "SELECT * FROM notes WHERE run_id = :id ORDER BY id", sql_id(run->id),
                      &NOTE_TYPE, pool, &run->notes, err);
}

/* One snapshot, or a run that ends meanwhile could be read as whole without its last results. */
static stored_run *read_run(store *db, arena *pool, int64_t id, const char *results_sql,
                            int64_t key, tl_error *err) {
    run_list found = {0};
    if (!sql_script(db, "SAVEPOINT load", err))
        return NULL;
    bool ok =
        sql_select_runs(db, "SELECT * FROM runs WHERE id = :id", sql_id(id), pool, &found, err);
    stored_run *run = found.count ? found.items[0] : NULL;
    if (ok && !run)
        error_set(err, "%s has no run %lld", db->path, (long long)id);
    ok = ok && run && read_parts(db, pool, run, err) &&
         sql_select(db, results_sql, sql_id(key), &RESULT_TYPE, pool, &run->results, err);
    tl_error later;
    if (!sql_script(db, "RELEASE load", ok ? err : &later) || !ok)
        return NULL;
    wording_classify(pool, run);
    return run;
}

stored_run *store_read_run(store *db, arena *pool, int64_t id, tl_error *err) {
    return read_run(db, pool, id, "SELECT * FROM results WHERE run_id = :id ORDER BY position", id,
                    err);
}

stored_run *store_read_result(store *db, arena *pool, int64_t id, tl_error *err) {
    int64_t run = 0;
    if (!sql_integer(db, "SELECT run_id FROM results WHERE id = :id", sql_id(id), &run, err))
        return NULL;
    if (run)
        return read_run(db, pool, run, "SELECT * FROM results WHERE id = :id", id, err);
    error_set(err, "%s has no result %lld", db->path, (long long)id);
    return NULL;
}

typedef struct {
    arena *pool;
    stored_result *row;
} sample_reader;

static void read_sample(sqlite3_stmt *statement, void *context) {
    const sample_reader *reader = context;
    stored_result *row = reader->row;
    if (!row->samples.count || sqlite3_column_int64(statement, 0) == 0)
        ARENA_PUSH(reader->pool, &row->samples, (sample_list){0});
    ARENA_PUSH(reader->pool, &row->samples.items[row->samples.count - 1],
               sqlite3_column_double(statement, 1));
}

bool store_read_samples(store *db, arena *pool, stored_result *row, tl_error *err) {
    memset(&row->samples, 0, sizeof(row->samples));
    return sql_each(
        db, "SELECT position, ns FROM samples WHERE result_id = :id ORDER BY round, position",
        sql_id(row->id), read_sample, &(sample_reader){pool, row}, err);
}

stored_result *store_read_timed_result(store *db, arena *pool, int64_t id, tl_error *err) {
    stored_run found = {0};
    if (!sql_select(db, "SELECT * FROM results WHERE id = :id", sql_id(id), &RESULT_TYPE, pool,
                    &found.results, err))
        return NULL;
    wording_classify(pool, &found);
    if (found.results.count)
        return store_read_samples(db, pool, found.results.items[0], err) ? found.results.items[0]
                                                                         : NULL;
    error_set(err, "%s has no result %lld", db->path, (long long)id);
    return NULL;
}

bool store_read_winners(store *db, arena *pool, winner_list *out, tl_error *err) {
    int64_t has_view = 0; /* format 1 has none */
    *out = (winner_list){0};
    if (!sql_integer(db, "SELECT count(*) FROM sqlite_master WHERE name = 'winners'", NULL,
                     &has_view, err))
        return false;
    cause_words cause = cause_format(&(result_cause){.kind = CAUSE_DEFAULTS});
    return !has_view ||
           sql_select(db,
                      "SELECT w.*, (SELECT reason FROM results r WHERE r.run_id = w.run_id"
                      " AND r.kernel = w.kernel AND r.device = w.device AND r.cause = :cause)"
                      " AS fault_of_defaults FROM winners w ORDER BY started_at, id",
                      json_pack("{ss}", "cause", cause.text), &WINNER_TYPE, pool, out, err);
}

bool store_read_runs(store *db, arena *pool, run_list *out, tl_error *err) {
    return sql_select_runs(
        db,
        "SELECT r.*, count(*) FILTER (WHERE status = 'pass') AS passed,"
        " count(*) FILTER (WHERE status NOT IN ('pass', 'skip')) AS failed,"
        " count(*) FILTER (WHERE status = 'skip') AS skipped"
        " FROM runs r LEFT JOIN outcomes ON run_id = r.id GROUP BY r.id ORDER BY r.id",
        NULL, pool, out, err);
}
