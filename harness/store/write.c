#include "harness/store/sql.h"

#include "base/shareable.h"
#include "base/version.h"
#include "harness/store/case_json.h"

#include <stdio.h>
#include <time.h>

static json_t *now(void) {
    char stamp[32];
    struct tm parts;
    strftime(stamp, sizeof(stamp), "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return json_string(stamp);
}

/* For what compilers, drivers and kernels had a part in. */
static void put_message(json_t *row, const char *name, const char *value) {
    put(row, name, shareable_text(value && *value ? value : NULL));
}

bool store_begin_run(store *db, const run_record *run, int64_t *id, tl_error *err) {
    json_t *row = json_pack("{ss sI sb so so so}", "version", TLBENCH_VERSION, "seed",
                            (json_int_t)run->seed, "strict", run->strict, "started_at", now(),
                            "system", run->system, "settings", run->settings);
    put(row, "kind", json_string(RUN_KIND_NAMES[run->kind]));
    put(row, "command", json_text(run->command));
    sql_put_folder(db, row, run->folder);
    put(row, "host", json_text(run->host));
    put_message(row, "git_commit", run->git_commit);
    put_text(row, "label", run->label);
    put_text(row, "plan_hash", run->plan_hash);
    put_text(row, "process", run->process);
    put(row, "arguments", run->arguments ? json_array() : NULL);
    for (char *const *word = run->arguments; word && *word; word++)
        json_array_append_new(json_object_get(row, "arguments"), json_text(*word));
    if (run->shard_count) {
        put(row, "shard", json_integer(run->shard));
        put(row, "shard_count", json_integer(run->shard_count));
        put_text(row, "shard_set", run->shard_set);
    }
    json_t *fresh = json_array();
    bool ok = sql_run(db, "SELECT lower(hex(randomblob(16))) AS uuid", NULL, fresh, err);
    json_object_update(row, json_array_get(fresh, 0));
    ok = ok && sql_insert(db, "runs", json_incref(row), id, err);
    json_decref(fresh);
    json_decref(row);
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
    json_t *runs = store_interrupted_runs(db, err);
    *old_id = *id = 0;
    for (size_t i = 0; i < json_array_size(runs) && !*old_id; i++)
        if (string_equal(json_get_text(json_array_get(runs, i), "plan_hash"), plan_hash))
            *old_id = json_get_integer(json_array_get(runs, i), "id");
    bool ok =
        runs && (!*old_id || (sql_script(db, "PRAGMA defer_foreign_keys = ON", err) &&
                              sql_integer(db, "SELECT max(id) + (max(id) != :old) FROM runs",
                                          json_pack("{sI}", "old", (json_int_t)*old_id), id, err)));
    for (size_t i = 0; ok && *id && i < COUNT_OF(STEPS); i++)
        ok = sql_run(db, STEPS[i],
                     json_pack("{sI sI ss}", "old", (json_int_t)*old_id, "id", (json_int_t)*id,
                               "process", process),
                     NULL, err);
    json_decref(runs);
    ok = sql_end(db, ok, err);
    sql_fold_log(db, 0);
    return ok;
}

/* Finds the row of `table` that `select` describes, or adds it, and puts its id into `outcome`.
 * Releases `row`. */
static bool refer(store *db, const char *table, const char *select, json_t *row, json_t *outcome,
                  const char *column, tl_error *err) {
    int64_t id = 0;
    bool ok = sql_integer(db, select, json_incref(row), &id, err) &&
              (id || sql_insert(db, table, json_incref(row), &id, err));
    json_decref(row);
    put(outcome, column, json_integer(id));
    return ok;
}

/* A copy of `row` in which the member `name` has this value. */
static json_t *with(const json_t *row, const char *name, const json_t *value) {
    json_t *copy = json_copy((json_t *)row);
    json_object_set(copy, name, (json_t *)value);
    return copy;
}

bool sql_add_outcome(store *db, const json_t *row, const json_t *device_row, int64_t *id,
                     tl_error *err) {
    json_t *outcome = json_copy((json_t *)row);
    json_t *tool = json_string(json_get_text(device_row, "sanitizer"));
    bool ok =
        refer(db, "cases",
              "SELECT id FROM cases WHERE (op, params, dtype, pattern, seed, options, flops, bytes)"
              " = (:op, :params, :dtype, :pattern, :seed, :options, :flops, :bytes)",
              with(row, "options", json_object_get(row, "case_options")), outcome, "case_id",
              err) &&
        refer(db, "kernels",
              "SELECT id FROM kernels WHERE (name, source_hash) = (:name, :source_hash)",
              with(row, "name", json_object_get(row, "kernel")), outcome, "kernel_id", err) &&
        refer(db, "devices",
              "SELECT id FROM devices WHERE (device, name, driver, compiler, arch, sanitizer)"
              " = (:device, :name, :driver, :compiler, :arch, :sanitizer)",
              with(device_row, "sanitizer", tool), outcome, "device_id", err) &&
        sql_insert(db, "outcomes", json_incref(outcome), id, err);
    json_decref(tool);
    json_decref(outcome);
    return ok;
}

static json_t *device_row(const result *r) {
    const device_info *info = r->device;
    char id[64];
    snprintf(id, sizeof(id), "%s:%d", info->backend, info->index);
    return json_pack("{so so so so so so sb so}", "backend", json_text(info->backend), "device",
                     json_text(id), "name", json_text(info->name), "driver",
                     shareable_text(info->driver), "compiler", shareable_text(info->compiler),
                     "arch", json_text(info->arch), "software", info->emulated, "sanitizer",
                     json_text(r->sanitizer));
}

static void put_pinned(json_t *row, const kernel *k) {
    text names = {0};
    for (int i = 0; i < k->op->input_count; i++) {
        if (k->buffers[i].fill) {
            text_separate(&names, ", ");
            text_append(&names, k->buffers[i].name);
        }
    }
    put_text(row, "pinned", names.data);
    text_free(&names);
}

static void put_kernel(json_t *row, const kernel *k) {
    json_t *overrides = json_array();
    for (size_t i = 0; i < k->override_count; i++)
        json_array_append_new(overrides, json_text(k->overrides[i]));
    json_object_update_new(row, json_pack("{so ss ss ss sb so}", "kernel", json_text(k->name),
                                          "source_hash", digest_hex(k->hash).hex, "language",
                                          LANGUAGES[k->source.language].name, "tier",
                                          TIER_NAMES[kernel_tier_of(k)], "builtin", k->builtin,
                                          "overrides", overrides));
    put_text(row, "precision", k->precision ? k->precision->name : NULL);
    put_text(row, "tuned_from", k->tuned_from);
    put_pinned(row, k);
}

static json_t *case_row(const test_case *c) {
    text shape = {0};
    case_format_params(c, ",", &shape);
    json_t *row = json_pack("{ss so ss ss ss sI}", "op", c->op->name, "params", case_params_json(c),
                            "shape", text_string(&shape), "dtype", DTYPES[c->dtype].name, "pattern",
                            PATTERN_NAMES[c->pattern], "seed", (json_int_t)c->seed);
    text_free(&shape);
    return row;
}

static void put_case(json_t *row, const test_case *c) {
    json_object_update_new(row, case_row(c));
    put(row, "case_options", case_options_json(c));
    put_real(row, "flops", c->flops);
    put_real(row, "bytes", c->bytes);
}

static void put_verdict(json_t *row, const result *r) {
    put_text(row, "status", STATUS_NAMES[r->status]);
    put_message(row, "reason", r->reason.data);
    put_message(row, "detail", r->detail.data);
    put_text(row, "reproduce", r->reproduce.data);
    put(row, "error_map", json_loads(text_string(&r->error_map), 0, NULL));
}

static json_t *outcome_row(int64_t run, const result *r) {
    json_t *row =
        json_pack("{sI sI}", "run_id", (json_int_t)run, "position", (json_int_t)r->position);
    put_verdict(row, r);
    put_text(row, "cause", cause_format(&r->cause).text);
    put_message(row, "warnings", r->warnings.data);
    put_text(row, "input_hash",
             digest_equal(r->input_hash, (digest){0}) ? NULL : digest_hex(r->input_hash).hex);
    put_real(row, "max_rel_error", r->max_rel_error);
    put_real(row, "error_limit", r->error_limit);
    put_real(row, "correlation", r->correlation);
    put_real(row, "correlation_limit", r->correlation_limit);
    put_real(row, "compile_ns", r->compile_ns);
    put_real(row, "upload_ns", r->upload_ns);
    put_real(row, "download_ns", r->download_ns);
    put_real(row, "wall_ns", r->wall_ns);
    return row;
}

bool store_add_result(store *db, int64_t run, const result *r, int64_t *id, tl_error *err) {
    if (!sql_begin(db, err))
        return false;
    json_t *row = outcome_row(run, r), *place = device_row(r);
    put_case(row, r->c);
    put_kernel(row, r->k);
    put(row, "shard", r->shard ? json_integer(r->shard) : NULL);
    bool ok = sql_add_outcome(db, row, place, id, err) &&
              (!r->time.count || sql_add_timing(db, *id, r, err));
    json_decref(place);
    json_decref(row);
    ok = sql_end(db, ok, err);
    sql_fold_log(db, 1);
    return ok;
}

bool store_add_warning(store *db, int64_t id, const char *warning, tl_error *err) {
    return sql_run(db,
                   "UPDATE outcomes SET warnings = coalesce(nullif(warnings, '') || char(10), '')"
                   " || :warning WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)id, "warning", shareable_text(warning)),
                   NULL, err);
}

bool store_overturn(store *db, int64_t id, const result *r, tl_error *err) {
    json_t *row = outcome_row(0, r);
    put(row, "id", json_integer(id));
    return sql_run(db,
                   "UPDATE outcomes SET (status, cause, reason, detail, max_rel_error, error_limit,"
                   " error_map) = (:status, :cause, :reason, :detail, :max_rel_error,"
                   " :error_limit, :error_map),"
                   " (median_ns, low_ns, high_ns, min_ns, spread, rounds)"
                   " = (NULL, NULL, NULL, NULL, NULL, NULL) WHERE id = :id",
                   row, NULL, err);
}

bool store_set_winner(store *db, int64_t id, digest untuned, const char *evidence, tl_error *err) {
    return sql_run(db, "UPDATE outcomes SET tuned_from = :hash, detail = :detail WHERE id = :id",
                   json_pack("{sI ss so}", "id", (json_int_t)id, "hash", digest_hex(untuned).hex,
                             "detail", shareable_text(evidence)),
                   NULL, err);
}

bool store_set_smallest(store *db, int64_t id, const result *smallest, const char *condition,
                        tl_error *err) {
    json_t *found = case_row(smallest->c);
    put_verdict(found, smallest);
    put_text(found, "condition", condition);
    return sql_run(db, "UPDATE outcomes SET smallest = :smallest WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)id, "smallest", found), NULL, err);
}

bool store_add_note(store *db, int64_t run, note_kind kind, const char *kernel_name,
                    const char *device_name, const char *note, tl_error *err) {
    return sql_run(db,
                   "INSERT INTO notes (run_id, kind, kernel, device, text) VALUES (:run, :kind, "
                   ":kernel, :device, :text)",
                   json_pack("{sI ss so so so}", "run", (json_int_t)run, "kind",
                             NOTE_KIND_NAMES[kind], "kernel", json_text(kernel_name), "device",
                             json_text(device_name), "text", shareable_text(note)),
                   NULL, err);
}

bool store_finish_run(store *db, int64_t run, int exit_code, tl_error *err) {
    bool ok = sql_run(
        db,
        "UPDATE runs SET finished_at = :now, exit_code = :code, process = NULL,"
        " result_count ="
        " (SELECT count(*) FROM outcomes WHERE run_id = :id) WHERE id = :id",
        json_pack("{sI si so}", "id", (json_int_t)run, "code", exit_code, "now", now()), NULL, err);
    sql_fold_log(db, 0);
    return ok;
}
