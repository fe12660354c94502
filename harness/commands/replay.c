#include "harness/commands/replay.h"

#include "base/file.h"
#include "harness/commands/chosen_devices.h"
#include "harness/commands/execution.h"
#include "harness/commands/stored_kernel.h"
#include "harness/commands/stored_run.h"
#include "harness/report/differences.h"
#include "harness/report/results.h"
#include "harness/store/case_json.h"
#include "harness/store/run_document.h"

#include <stdlib.h>

typedef struct {
    const replay_request *request;
    execution e;
    bool moved;      /* the user chose the devices, so every result runs on those */
    bool one_result; /* and not all of its run */
    const json_t *document, *run, *results;
    const char *folder; /* where its tensors' files are looked for second */
    size_t unplanned;   /* results that had a verdict, and now have no device */
    kernel_list kernels;
    ARRAY(const json_t *) first_rows; /* of each of those */
    string_list changed;              /* files of ops and tensors */
    string_list device_ids;           /* that the results ran on */
} replaying;

static json_t *load_document(const replaying *r, tl_error *err) {
    if (!r->one_result)
        return stored_run_load(r->e.settings.database, r->request->run, err);
    store *db = store_open_for_reading(r->e.settings.database, err);
    json_t *document = db ? store_load_result(db, r->request->result_id, err) : NULL;
    store_close(db);
    return document;
}

/* The folder in which this database's own run of that uuid started, if it is not the current one.
 */
static const char *find_run_folder(replaying *r) {
    tl_error ignored;
    store *db = store_open_for_reading(r->e.settings.database, &ignored);
    const char *folder =
        db ? store_run_folder(db, json_get_text(r->run, "uuid"), &r->e.out->pool) : "";
    store_close(db);
    return *folder && !path_is_same(folder, ".") ? folder : ".";
}

/* Loads a result's kernel once. */
static const kernel *kernel_of(replaying *r, const json_t *row, tl_error *err) {
    const char *name = json_get_text(row, "kernel");
    for (size_t i = 0; i < r->kernels.count; i++) {
        const json_t *first = r->first_rows.items[i];
        if (string_equal(json_get_text(first, "kernel"), name) &&
            json_equal(json_object_get(first, "overrides"), json_object_get(row, "overrides")))
            return r->kernels.items[i];
    }
    const kernel *k = stored_kernel_load(&r->e.out->pool, r->e.settings.database, row, err);
    if (k) {
        ARRAY_PUSH(&r->kernels, k);
        ARRAY_PUSH(&r->first_rows, row);
        if (!string_equal(digest_hex(k->hash).hex, json_get_text(row, "source_hash")))
            request_warn(r->e.common, "note: %s has changed since that run", name);
    }
    return k;
}

static void adopt_limits(replaying *r) {
    const json_t *stored = json_object_get(r->run, "settings");
    double timeout_s = json_get_number(stored, "timeout_s");
    if (!r->request->times.rounds)
        r->e.settings.rounds = MIN(MAX(json_get_integer(stored, "repeat"), 1), MOST_REPEATS);
    if (r->request->how.timeout_s == 0 && timeout_s > 0 && timeout_s < LONGEST_TIME_S)
        r->e.settings.timeout_s = timeout_s;
}

/* Takes from the results what the request leaves open: devices, timing and strictness. */
static bool adopt_settings(replaying *r, tl_error *err) {
    bool timed = false;
    r->moved = r->e.choice.automatic || r->e.choice.backends.count || r->e.choice.devices.count;
    for (size_t i = 0; i < json_array_size(r->results); i++) {
        const json_t *row = json_array_get(r->results, i);
        const char *id = json_get_text(row, "device");
        if (!kernel_of(r, row, err))
            return false;
        if (string_list_find(&r->device_ids, id) < 0)
            ARRAY_PUSH(&r->device_ids, id);
        timed |= !isnan(json_get_number(row, "median_ns")) ||
                 string_equal(json_get_text(row, "cause"), "timed");
        r->e.settings.hot |= r->request->times.cache == CACHE_DEFAULT &&
                             string_equal(json_get_text(row, "cache"), "hot");
        r->e.settings.sanitize |= *json_get_text(row, "sanitizer") != '\0';
    }
    adopt_limits(r);
    r->folder = find_run_folder(r);
    r->e.settings.timed &= timed;
    r->e.settings.strict |= json_get_flag(r->run, "strict");
    r->e.settings.seed = (uint64_t)json_get_integer(r->run, "seed");
    return r->moved || devices_choose(&r->e.out->pool, &(device_request){.devices = r->device_ids},
                                      &r->e.choice, err);
}

static bool is_runner_of(const replaying *r, const runner *on, const json_t *row) {
    const char *tool = json_get_text(row, "sanitizer");
    if (on->tool || *tool)
        return on->tool && string_equal(on->tool->name, tool);
    return r->moved || string_equal(on->id, json_get_text(row, "device"));
}

static bool plan_result(replaying *r, plan *p, const json_t *row, tl_error *err) {
    const kernel *k = kernel_of(r, row, err);
    test_case c;
    if (!k || !case_from_json(row, r->folder, &c, err))
        return false;
    if (k->op != c.op)
        return error_set(err, "%s is now a kernel for %s, not for %s", k->name, k->op->name,
                         c.op->name);
    size_t told = r->changed.count;
    case_find_changes(row, &c, &r->changed);
    for (; told < r->changed.count; told++)
        request_warn(r->e.common, "note: %s has changed since that run", r->changed.items[told]);
    /* What was judged then must be judged now. */
    c.source = !json_result_skipped(row)                            ? CASE_WRITTEN
               : string_equal(json_get_text(r->run, "kind"), "run") ? CASE_SUPPLIED
                                                                    : CASE_GENERATED;
    /* What ran then runs now, whether or not --large let it. */
    c.options.large &= r->moved || string_equal(json_get_text(row, "status"), "skip");
    bool planned = false;
    for (size_t i = 0; i < r->e.devices.runners.count; i++) {
        runner *on = r->e.devices.runners.items[i];
        if (!is_runner_of(r, on, row) || !kernel_runs_on(k, &on->info))
            continue;
        if (!plan_add(p, &c, k, on, err))
            return false;
        planned = true;
    }
    r->unplanned += !planned && (r->moved ? json_result_failed(row) : !json_result_skipped(row));
    return true;
}

static size_t count_verdicts(const json_t *document) {
    const json_t *rows = json_object_get(document, "results");
    return json_array_size(rows) - results_count(rows, json_result_skipped);
}

/* Leaving out what failed, or what was missing then, must not make a pass. */
static void note_gaps(const replaying *r, session *s, const json_t *replayed) {
    if (r->unplanned)
        session_note(s, NOTE_PROBLEM, NULL, NULL, "%zu of the run's results could not run again",
                     r->unplanned);
    if (!r->one_result && json_get_integer(r->run, "exit_code") == EXIT_REGRESSION)
        session_note(s, NOTE_PROBLEM, NULL, NULL,
                     "the replayed run found a regression, which only `run --against` can judge");
    if (!r->one_result && json_get_integer(r->run, "exit_code") == EXIT_NOT_RUN &&
        count_verdicts(replayed) <= count_verdicts(r->document))
        session_note(s, NOTE_PROBLEM, NULL, NULL,
                     "the replayed run was incomplete, and this one has no more results");
}

static void note_differences(void *context, session *s) {
    const replaying *r = context;
    string_list lines = {0};
    json_t *replayed = s->lost ? NULL : store_load_run(s->db, s->run_id, &s->why_lost);
    s->lost = !replayed;
    if (replayed)
        differences_list(&r->e.out->pool, r->document, replayed, r->moved, &lines);
    for (size_t i = 0; i < lines.count; i++)
        session_note(s, NOTE_DIFFERS, NULL, NULL, "%s", lines.items[i]);
    note_gaps(r, s, replayed);
    tl_error gap;
    if (!r->one_result && !json_run_finished(r->run))
        session_note(s, NOTE_PROBLEM, NULL, NULL, "the replayed run %s, and so does this one",
                     json_is_array(json_object_get(r->run, "shards"))
                         ? "lacks a shard"
                         : "did not finish, so it lacks results");
    else if (!r->one_result && !run_document_is_whole(r->document, &gap))
        session_note(s, NOTE_DIFFERS, NULL, NULL, "only a part of the run was replayed, for %s",
                     gap.message);
    free(lines.items);
    json_decref(replayed);
}

static void plan_and_replay(replaying *r) {
    execution *e = &r->e;
    tl_error err;
    execution_open_devices(e, &r->kernels);
    plan p = plan_new(&e->settings);
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(r->results); i++)
        ok = plan_result(r, &p, json_array_get(r->results, i), &err);
    for (size_t i = 0; i < r->kernels.count; i++)
        if (!r->kernels.items[i]->builtin)
            ARRAY_PUSH(&e->named, r->kernels.items[i]);
    if (ok && destinations_check_kernels(&e->out->places, &e->named, &err))
        execution_perform_plan(e, &p, note_differences, r);
    else
        outcome_fail(e->out, EXIT_USAGE, &err);
    plan_free(&p);
}

command_outcome command_replay(const replay_request *request) {
    command_outcome out = outcome_new(&request->common);
    replaying r = {.request = request,
                   .e = execution_new(RUN_KIND_REPLAY, &request->common, &out),
                   .one_result = !request->run};
    tl_error err;
    destinations_add_input(&out.pool, &out.places, request->run);
    bool ok = execution_configure(&r.e, &request->how, &request->times, (seed_request){0}, &err);
    json_t *document = ok ? load_document(&r, &err) : NULL;
    r.document = document;
    r.run = json_object_get(document, "run");
    json_t *current = results_where(json_object_get(document, "results"), json_result_is_current);
    r.results = current;
    if (json_array_size(current) < json_array_size(json_object_get(document, "results")))
        request_warn(
            r.e.common,
            "note: versions from git are not replayed; `run --against` compares with them");
    if (document && adopt_settings(&r, &err))
        plan_and_replay(&r);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    execution_free(&r.e);
    free(r.kernels.items);
    free(r.first_rows.items);
    free(r.changed.items);
    free(r.device_ids.items);
    json_decref(current);
    json_decref(document);
    return out;
}
