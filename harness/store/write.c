#include "harness/store/sql.h"

#include "base/shareable.h"
#include "base/version.h"
#include "harness/store/record_json.h"
#include "harness/store/stored_result.h"

#include <time.h>

static const char *now(arena *pool) {
    char stamp[32];
    struct tm parts;
    strftime(stamp, sizeof(stamp), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return arena_string(pool, stamp);
}

bool store_begin_run(store *db, const stored_run *run, int64_t *id, tl_error *err) {
    arena pool = {0};
    stored_run fields = *run;
    fields.version = TLBENCH_VERSION;
    fields.started_at = now(&pool);
    fields.folder = sql_stored_folder(db, &pool, run->folder);
    fields.git_commit = shareable_string(&pool, run->git_commit);
    bool ok = sql_text(db, "SELECT lower(hex(randomblob(16)))", NULL, &pool, &fields.uuid, err) &&
              sql_insert(db, "runs", record_json(&RUN_TYPE, &fields), id, err);
    arena_free(&pool);
    sql_fold_log(db, 0);
    return ok;
}

bool store_reopen_run(store *db, const char *plan_hash, const char *process, int64_t *old_id,
                      int64_t *id, tl_error *err) {
    static const char *const STEPS[] = {
        "DELETE FROM outcomes WHERE run_id = :old AND status = 'skip'",
        "DELETE FROM notes WHERE run_id = :old",
        "UPDATE runs SET id = :id, process = :process WHERE id = :old",
        "UPDATE outcomes SET run_id = :id WHERE run_id = :old AND :id != :old",
        "UPDATE peaks SET run_id = :id WHERE run_id = :old"};
    if (!sql_begin(db, err))
        return false;
    arena pool = {0};
    run_list runs = {0};
    bool listed = store_read_interrupted(db, &pool, &runs, err);
    *old_id = *id = 0;
    FOR_EACH (run, runs)
        if (!*old_id && string_equal(run->plan_hash, plan_hash))
            *old_id = run->id;
    arena_free(&pool);
    bool ok = listed &&
              (!*old_id || (sql_script(db, "PRAGMA defer_foreign_keys = ON", err) &&
                            sql_integer(db, "SELECT max(id) + (max(id) != :old) FROM runs",
                                        json_pack("{sI}", "old", (json_int_t)*old_id), id, err)));
    for (size_t i = 0; ok && *id && i < COUNT_OF(STEPS); i++)
        ok = sql_run(db, STEPS[i],
                     json_pack("{sI sI ss}", "old", (json_int_t)*old_id, "id", (json_int_t)*id,
                               "process", process),
                     err);
    ok = sql_end(db, ok, err);
    sql_fold_log(db, 0);
    return ok;
}

/* Finds the row of `table` that `select` describes, or adds it, and puts its id into `outcome`. */
static bool refer(store *db, const char *table, const char *select, json_t *values, json_t *outcome,
                  const char *column, tl_error *err) {
    int64_t id = 0;
    bool ok = sql_integer(db, select, json_incref(values), &id, err) &&
              (id || sql_insert(db, table, json_incref(values), &id, err));
    put(outcome, column, json_integer(id));
    return ok;
}

/* Its fields, and what the tables behind the view `results` call some of them. */
static json_t *result_values(const stored_result *row) {
    json_t *values = record_json(&RESULT_TYPE, row);
    put(values, "options", record_json(&OPTIONS_TYPE, &row->case_options));
    put(values, "name", json_text(row->kernel));
    put(values, "limit_ns", json_real(row->limit_share * row->median_ns));
    return values;
}

static bool add_samples(store *db, int64_t id, const stored_result *row, size_t first_round,
                        tl_error *err) {
    bool ok = true;
    for (size_t round = first_round; round < row->samples.count; round++) {
        const sample_list *samples = &row->samples.items[round];
        for (size_t i = 0; ok && i < samples->count; i++)
            ok =
                sql_run(db, "INSERT INTO samples VALUES (:id, :round, :position, :ns)",
                        json_pack("{sI sI sI sf}", "id", (json_int_t)id, "round", (json_int_t)round,
                                  "position", (json_int_t)i, "ns", samples->items[i]),
                        err);
    }
    return ok;
}

bool sql_add_result(store *db, int64_t run, const stored_result *row, const stored_device *used,
                    int64_t *id, tl_error *err) {
    json_t *outcome = result_values(row), *place = record_json(&DEVICE_TYPE, used);
    put(outcome, "run_id", json_integer(run));
    put(place, "sanitizer", json_text(used->sanitizer));
    bool ok =
        refer(db, "cases",
              "SELECT id FROM cases WHERE (op, params, dtype, pattern, seed, options, flops, bytes)"
              " = (:op, :params, :dtype, :pattern, :seed, :options, :flops, :bytes)",
              outcome, outcome, "case_id", err) &&
        refer(db, "kernels",
              "SELECT id FROM kernels WHERE (name, source_hash) = (:name, :source_hash)", outcome,
              outcome, "kernel_id", err) &&
        refer(db, "devices",
              "SELECT id FROM devices WHERE (device, name, driver, compiler, arch, sanitizer)"
              " = (:device, :name, :driver, :compiler, :arch, :sanitizer)",
              place, outcome, "device_id", err) &&
        sql_insert(db, "outcomes", json_incref(outcome), id, err) &&
        add_samples(db, *id, row, 0, err);
    if (ok && row->sample_count) {
        put(place, "id", json_integer(*id));
        ok = sql_run(db,
                     "INSERT OR IGNORE INTO peaks SELECT run_id, device_id, :bandwidth, :f32_flops,"
                     " :f64_flops, :matrix_flops FROM outcomes WHERE id = :id",
                     json_incref(place), err);
    }
    json_decref(place);
    json_decref(outcome);
    return ok;
}

bool store_add_result(store *db, int64_t run, const stored_result *row, const stored_device *used,
                      int64_t *id, tl_error *err) {
    bool ok = sql_begin(db, err) && sql_end(db, sql_add_result(db, run, row, used, id, err), err);
    sql_fold_log(db, 1);
    return ok;
}

bool store_add_round(store *db, const stored_result *row, tl_error *err) {
    if (!sql_begin(db, err))
        return false;
    bool ok =
        add_samples(db, row->id, row, row->samples.count - 1, err) &&
        sql_run(db,
                "UPDATE outcomes SET (median_ns, low_ns, high_ns, min_ns, spread, sample_count,"
                " sample_launches, cache, fill_ns, floor_ns, core_mhz, memory_mhz, bound,"
                " limit_ns, rounds, held, noisy, impossible, timing_ns, throttle)"
                " = (:median_ns, :low_ns, :high_ns, :min_ns, :spread, :sample_count,"
                " :sample_launches, :cache, :fill_ns, :floor_ns, :core_mhz, :memory_mhz, :bound,"
                " :limit_ns, :rounds, :held, :noisy, :impossible, :timing_ns, :throttle)"
                " WHERE id = :id",
                result_values(row), err);
    return sql_end(db, ok, err);
}

bool store_add_warning(store *db, int64_t id, const char *warning, tl_error *err) {
    return sql_run(db,
                   "UPDATE outcomes SET warnings = coalesce(nullif(warnings, '') || char(10), '')"
                   " || :warning WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)id, "warning", shareable_text(warning)),
                   err);
}

bool store_overturn(store *db, int64_t id, const result *r, tl_error *err) {
    arena pool = {0};
    json_t *row = result_values(stored_result_of(&pool, r));
    arena_free(&pool);
    put(row, "id", json_integer(id));
    return sql_run(db,
                   "UPDATE outcomes SET (status, cause, reason, detail, max_rel_error, error_limit,"
                   " error_map) = (:status, :cause, :reason, :detail, :max_rel_error,"
                   " :error_limit, :error_map),"
                   " (median_ns, low_ns, high_ns, min_ns, spread, rounds)"
                   " = (NULL, NULL, NULL, NULL, NULL, NULL) WHERE id = :id",
                   row, err);
}

bool store_set_winner(store *db, int64_t id, digest untuned, const char *evidence, tl_error *err) {
    return sql_run(db, "UPDATE outcomes SET tuned_from = :hash, detail = :detail WHERE id = :id",
                   json_pack("{sI ss so}", "id", (json_int_t)id, "hash", digest_hex(untuned).hex,
                             "detail", shareable_text(evidence)),
                   err);
}

bool store_set_smallest(store *db, int64_t id, const result *smallest, const char *condition,
                        tl_error *err) {
    arena pool = {0};
    stored_result *row = stored_result_of(&pool, smallest);
    row->condition = condition;
    row->blanks[RESULT_condition] = BLANK_NULL;
    json_t *found = result_fields_json(
        row, RESULT_FIELDS(RESULT_op, RESULT_params, RESULT_shape, RESULT_dtype, RESULT_pattern,
                           RESULT_seed, RESULT_status, RESULT_reason, RESULT_detail,
                           RESULT_reproduce, RESULT_error_map, RESULT_condition));
    arena_free(&pool);
    return sql_run(db, "UPDATE outcomes SET smallest = :smallest WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)id, "smallest", found), err);
}

static json_t *text_or_null(const char *words) {
    return words && *words ? json_text(words) : json_null();
}

bool store_add_note(store *db, int64_t run, const run_note *note, tl_error *err) {
    return sql_run(db,
                   "INSERT INTO notes (run_id, kind, kernel, device, text, missed) VALUES (:run, "
                   ":kind, :kernel, :device, :text, :missed)",
                   json_pack("{sI ss so so so so}", "run", (json_int_t)run, "kind",
                             NOTE_KIND_NAMES[note->kind], "kernel", text_or_null(note->kernel),
                             "device", text_or_null(note->device), "text",
                             shareable_text(note->text), "missed",
                             text_or_null(NOTE_MISSED_NAMES[note->missed])),
                   err);
}

bool store_finish_run(store *db, int64_t run, int exit_code, tl_error *err) {
    arena pool = {0};
    bool ok = sql_run(
        db,
        "UPDATE runs SET finished_at = :now, exit_code = :code, process = NULL,"
        " result_count ="
        " (SELECT count(*) FROM outcomes WHERE run_id = :id) WHERE id = :id",
        json_pack("{sI si ss}", "id", (json_int_t)run, "code", exit_code, "now", now(&pool)), err);
    arena_free(&pool);
    sql_fold_log(db, 0);
    return ok;
}
