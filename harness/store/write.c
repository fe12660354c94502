#include "harness/store/sql.h"

#include "base/version.h"
#include "harness/spec/case_json.h"

#include <stdio.h>

#define NOW "strftime('%Y-%m-%dT%H:%M:%SZ', 'now')"

bool store_begin_run(store *db, const run_record *run, int64_t *id, tl_error *err) {
    json_t *row = json_pack("{ss sI sb}", "version", TLBENCH_VERSION, "seed", (json_int_t)run->seed,
                            "strict", run->strict);
    put(row, "kind", json_text(run->kind));
    put(row, "command", json_text(run->command));
    put(row, "folder", json_text(run->folder));
    put(row, "host", json_text(run->host));
    put_text(row, "git_commit", run->git_commit);
    put_text(row, "label", run->label);
    return sql_integer(db,
                       "INSERT INTO runs (uuid, kind, command, folder, host, git_commit, label, "
                       "version, seed, strict, started_at)"
                       " VALUES (lower(hex(randomblob(16))), :kind, :command, :folder, :host, "
                       ":git_commit, :label, :version, :seed, :strict, " NOW ") RETURNING id",
                       row, id, err);
}

/* Finds the row that `select` describes, or adds it, and puts its id into `outcome`. */
static bool refer(store *db, const char *select, const char *insert, json_t *row, json_t *outcome,
                  const char *column, tl_error *err) {
    int64_t id = 0;
    bool ok = sql_integer(db, select, json_incref(row), &id, err) &&
              (id || sql_integer(db, insert, json_incref(row), &id, err));
    json_decref(row);
    put(outcome, column, json_integer(id));
    return ok;
}

static bool refer_to_device(store *db, const result *r, json_t *outcome, tl_error *err) {
    const device_info *info = r->device;
    char id[64];
    snprintf(id, sizeof(id), "%s:%d", info->backend, info->index);
    json_t *row =
        json_pack("{so so so so so so sb so}", "backend", json_text(info->backend), "device",
                  json_text(id), "name", json_text(info->name), "driver", json_text(info->driver),
                  "compiler", json_text(info->compiler), "arch", json_text(info->arch), "software",
                  info->emulated, "sanitizer", json_text(r->sanitizer ? r->sanitizer : ""));
    return refer(
        db,
        "SELECT id FROM devices WHERE (device, name, driver, compiler, arch, sanitizer)"
        " = (:device, :name, :driver, :compiler, :arch, :sanitizer)",
        "INSERT INTO devices (backend, device, name, driver, compiler, arch, software, sanitizer)"
        " VALUES (:backend, :device, :name, :driver, :compiler, :arch, :software, :sanitizer) "
        "RETURNING id",
        row, outcome, "device_id", err);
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

static bool refer_to_kernel(store *db, const kernel *k, json_t *outcome, tl_error *err) {
    json_t *overrides = json_array();
    for (size_t i = 0; i < k->override_count; i++)
        json_array_append_new(overrides, json_text(k->overrides[i]));
    json_t *row = json_pack("{so ss ss ss sb so}", "name", json_text(k->name), "source_hash",
                            digest_hex(k->hash).hex, "language", LANGUAGE_NAMES[k->source.language],
                            "tier", kernel_tier(k), "builtin", k->builtin, "overrides", overrides);
    put_text(row, "precision", k->precision ? k->precision->name : NULL);
    put_pinned(row, k);
    return refer(
        db, "SELECT id FROM kernels WHERE (name, source_hash) = (:name, :source_hash)",
        "INSERT INTO kernels (name, source_hash, language, tier, builtin, precision, pinned,"
        " overrides) VALUES (:name, :source_hash, :language, :tier, :builtin, :precision,"
        " :pinned, :overrides) RETURNING id",
        row, outcome, "kernel_id", err);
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

static bool refer_to_case(store *db, const test_case *c, json_t *outcome, tl_error *err) {
    json_t *row = case_row(c);
    put(row, "options", case_options_json(c));
    put_real(row, "flops", c->flops);
    put_real(row, "bytes", c->bytes);
    return refer(
        db,
        "SELECT id FROM cases WHERE (op, params, dtype, pattern, seed, options, flops, bytes)"
        " = (:op, :params, :dtype, :pattern, :seed, :options, :flops, :bytes)",
        "INSERT INTO cases (op, params, shape, dtype, pattern, seed, options, flops, bytes)"
        " VALUES (:op, :params, :shape, :dtype, :pattern, :seed, :options, :flops, :bytes) "
        "RETURNING id",
        row, outcome, "case_id", err);
}

static void put_verdict(json_t *row, const result *r) {
    put_text(row, "status", STATUS_NAMES[r->status]);
    put_text(row, "reason", r->reason.data);
    put_text(row, "detail", r->detail.data);
    put_text(row, "reproduce", r->reproduce.data);
}

static json_t *outcome_row(int64_t run, const result *r) {
    json_t *row =
        json_pack("{sI sI}", "run_id", (json_int_t)run, "position", (json_int_t)r->position);
    put_verdict(row, r);
    put_text(row, "cause", r->cause);
    put_text(row, "warnings", r->warnings.data);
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
    if (!sql_run(db, "BEGIN IMMEDIATE", NULL, NULL, err))
        return false;
    json_t *row = outcome_row(run, r);
    bool ok = refer_to_case(db, r->c, row, err) && refer_to_kernel(db, r->k, row, err) &&
              refer_to_device(db, r, row, err) &&
              sql_integer(db,
                          "INSERT INTO outcomes (run_id, position, case_id, kernel_id, device_id,"
                          " status, cause, reason, detail, warnings, reproduce, max_rel_error,"
                          " error_limit, correlation, correlation_limit, input_hash, wall_ns,"
                          " compile_ns, upload_ns, download_ns)"
                          " VALUES (:run_id, :position, :case_id, :kernel_id, :device_id,"
                          " :status, :cause, :reason, :detail, :warnings, :reproduce,"
                          " :max_rel_error, :error_limit, :correlation, :correlation_limit,"
                          " :input_hash, :wall_ns, :compile_ns, :upload_ns, :download_ns)"
                          " RETURNING id",
                          json_incref(row), id, err) &&
              (!r->time.count || sql_add_timing(db, *id, r, err));
    json_decref(row);
    return sql_end(db, ok, err);
}

bool store_overturn(store *db, int64_t id, const result *r, tl_error *err) {
    json_t *row = outcome_row(0, r);
    put(row, "id", json_integer(id));
    return sql_run(db,
                   "UPDATE outcomes SET (status, cause, reason, detail, max_rel_error, error_limit)"
                   " = (:status, :cause, :reason, :detail, :max_rel_error, :error_limit),"
                   " (median_ns, low_ns, high_ns, min_ns, spread, rounds)"
                   " = (NULL, NULL, NULL, NULL, NULL, NULL) WHERE id = :id",
                   row, NULL, err);
}

bool store_set_smallest(store *db, int64_t id, const result *smallest, const char *condition,
                        tl_error *err) {
    json_t *found = case_row(smallest->c);
    put_verdict(found, smallest);
    put_text(found, "condition", condition);
    return sql_run(db, "UPDATE outcomes SET smallest = :smallest WHERE id = :id",
                   json_pack("{sI so}", "id", (json_int_t)id, "smallest", found), NULL, err);
}

bool store_add_note(store *db, int64_t run, const char *kind, const char *kernel_name,
                    const char *device_name, const char *note, tl_error *err) {
    return sql_run(db,
                   "INSERT INTO notes (run_id, kind, kernel, device, text) VALUES (:run, :kind, "
                   ":kernel, :device, :text)",
                   json_pack("{sI ss so so so}", "run", (json_int_t)run, "kind", kind, "kernel",
                             json_text(kernel_name), "device", json_text(device_name), "text",
                             json_text(note)),
                   NULL, err);
}

bool store_finish_run(store *db, int64_t run, int exit_code, tl_error *err) {
    return sql_run(db, "UPDATE runs SET finished_at = " NOW ", exit_code = :code WHERE id = :id",
                   json_pack("{sI si}", "id", (json_int_t)run, "code", exit_code), NULL, err);
}
