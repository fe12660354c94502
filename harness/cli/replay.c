#include "harness/cli/cli.h"

#include "base/file.h"
#include "harness/cli/stored_kernel.h"
#include "harness/engine/dump.h"
#include "harness/report/differences.h"
#include "harness/report/results.h"
#include "harness/store/case_json.h"
#include "harness/store/run_document.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    options *o;
    run_settings settings;
    device_choice choice;
    bool moved;      /* the user chose the devices, so every result runs on those */
    bool one_result; /* and not all of its run */
    const json_t *document, *run, *results;
    const char *folder; /* where its tensors' files are looked for second */
    size_t unplanned;   /* results that had a verdict, and now have no device */
    kernel_list kernels;
    ARRAY(const json_t *) first_rows; /* of each of those */
    string_list changed;              /* files of ops and tensors */
    device_set devices;
} request;

static json_t *load_document(request *r, tl_error *err) {
    const char *name = r->o->operands.items[0];
    r->one_result = *name && !name[strspn(name, "0123456789")];
    if (!r->one_result)
        return cli_load_run(r->o, name, err);
    store *db = store_open_for_reading(cli_database(r->o), err);
    json_t *document = db ? store_load_result(db, strtoll(name, NULL, 10), err) : NULL;
    store_close(db);
    return document;
}

/* The folder in which this database's own run of that uuid started, if it is not the current one.
 */
static const char *find_run_folder(request *r) {
    tl_error ignored;
    store *db = store_open_for_reading(cli_database(r->o), &ignored);
    const char *folder = db ? store_run_folder(db, json_get_text(r->run, "uuid"), &r->o->pool) : "";
    store_close(db);
    return *folder && !path_is_same(folder, ".") ? folder : ".";
}

/* Loads a result's kernel once. */
static const kernel *kernel_of(request *r, const json_t *row, tl_error *err) {
    const char *name = json_get_text(row, "kernel");
    for (size_t i = 0; i < r->kernels.count; i++) {
        const json_t *first = r->first_rows.items[i];
        if (string_equal(json_get_text(first, "kernel"), name) &&
            json_equal(json_object_get(first, "overrides"), json_object_get(row, "overrides")))
            return r->kernels.items[i];
    }
    const kernel *k = stored_kernel_load(r->o, row, err);
    if (k) {
        ARRAY_PUSH(&r->kernels, k);
        ARRAY_PUSH(&r->first_rows, row);
        if (!string_equal(digest_hex(k->hash).hex, json_get_text(row, "source_hash")))
            cli_warn("note: %s has changed since that run", name);
    }
    return k;
}

static void adopt_limits(request *r) {
    enum { MOST_ROUNDS = 1000, MOST_SECONDS = 100000000 };
    const json_t *stored = json_object_get(r->run, "settings");
    double timeout_s = json_get_number(stored, "timeout_s");
    if (!r->o->repeat)
        r->settings.rounds = MIN(MAX(json_get_integer(stored, "repeat"), 1), MOST_ROUNDS);
    if (!r->o->timeout && timeout_s > 0 && timeout_s < MOST_SECONDS)
        r->settings.timeout_s = timeout_s;
}

/* Takes from the results what the command line leaves open: devices, timing and strictness. */
static bool adopt_settings(request *r, tl_error *err) {
    bool timed = false;
    r->moved = r->choice.automatic || r->choice.backends.count || r->choice.devices.count;
    for (size_t i = 0; i < json_array_size(r->results); i++) {
        const json_t *row = json_array_get(r->results, i);
        const char *id = json_get_text(row, "device");
        if (!kernel_of(r, row, err))
            return false;
        if (!r->moved && string_list_find(&r->o->devices, id) < 0)
            ARRAY_PUSH(&r->o->devices, id);
        timed |= !isnan(json_get_number(row, "median_ns")) ||
                 string_equal(json_get_text(row, "cause"), "timed");
        r->settings.hot |= !r->o->cache && string_equal(json_get_text(row, "cache"), "hot");
        r->settings.sanitize |= *json_get_text(row, "sanitizer") != '\0';
    }
    adopt_limits(r);
    r->folder = find_run_folder(r);
    r->settings.timed &= timed;
    r->settings.strict |= json_get_flag(r->run, "strict");
    r->settings.seed = (uint64_t)json_get_integer(r->run, "seed");
    r->choice.devices = r->o->devices;
    r->choice.kernels = &r->kernels;
    r->choice.options.timed = r->choice.keeps_times = r->settings.timed;
    return device_choice_check(&r->o->pool, &r->choice, err);
}

static bool is_runner_of(const request *r, const runner *on, const json_t *row) {
    const char *tool = json_get_text(row, "sanitizer");
    if (on->tool || *tool)
        return on->tool && string_equal(on->tool->name, tool);
    return r->moved || string_equal(on->id, json_get_text(row, "device"));
}

static bool plan_result(request *r, plan *p, const json_t *row, tl_error *err) {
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
        cli_warn("note: %s has changed since that run", r->changed.items[told]);
    /* What was judged then must be judged now. */
    c.source = !json_result_skipped(row)                            ? CASE_WRITTEN
               : string_equal(json_get_text(r->run, "kind"), "run") ? CASE_SUPPLIED
                                                                    : CASE_GENERATED;
    /* What ran then runs now, whether or not --large let it. */
    c.options.large &= r->moved || string_equal(json_get_text(row, "status"), "skip");
    bool planned = false;
    for (size_t i = 0; i < r->devices.runners.count; i++) {
        runner *on = r->devices.runners.items[i];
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
static void note_gaps(const request *r, session *s, const json_t *replayed) {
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

static void note_differences(request *r, session *s) {
    string_list lines = {0};
    json_t *replayed = s->lost ? NULL : store_load_run(s->db, s->run_id, &s->why_lost);
    s->lost = !replayed;
    if (replayed)
        differences_list(&r->o->pool, r->document, replayed, r->moved, &lines);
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

static int execute(request *r, const plan *p, const kernel_list *files) {
    session s;
    if (!cli_begin(r->o, &s, &r->settings, &r->devices))
        return EXIT_NOT_RUN;
    session_execute(&s, p, 0, 0);
    session_repeat(&s);
    note_differences(r, &s);
    return cli_conclude(r->o, &s, &r->choice, files);
}

static int plan_and_replay(request *r) {
    tl_error err;
    cli_open_device_set(&r->choice, &r->devices);
    if (r->settings.sanitize)
        device_set_add_sanitizers(&r->o->pool, &r->devices);
    plan p = plan_new(&r->settings);
    kernel_list files = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(r->results); i++)
        ok = plan_result(r, &p, json_array_get(r->results, i), &err);
    for (size_t i = 0; i < r->kernels.count; i++)
        if (!r->kernels.items[i]->builtin)
            ARRAY_PUSH(&files, r->kernels.items[i]);
    ok = ok && cli_check_kernel_files(r->o, &files, &err) && dump_check(&p, &err);
    int code = ok ? execute(r, &p, &files) : cli_fail(EXIT_USAGE, &err);
    free(files.items);
    plan_free(&p);
    device_set_close(&r->devices);
    return code;
}

int cli_replay(options *o) {
    request r = {.o = o};
    tl_error err;
    bool ok = (o->operands.count ||
               error_set(&err, "say what to replay: a result's id or a run's JSON")) &&
              cli_most_operands(o, 1, &err) &&
              cli_settings(o, RUN_KIND_REPLAY, &r.settings, &err) &&
              cli_device_choice(o, &r.choice, &err);
    json_t *document = ok ? load_document(&r, &err) : NULL;
    r.document = document;
    r.run = json_object_get(document, "run");
    json_t *current = results_where(json_object_get(document, "results"), json_result_is_current);
    r.results = current;
    if (json_array_size(current) < json_array_size(json_object_get(document, "results")))
        cli_warn("note: versions from git are not replayed; `run --against` compares with them");
    int code =
        document && adopt_settings(&r, &err) ? plan_and_replay(&r) : cli_fail(EXIT_USAGE, &err);
    free(r.kernels.items);
    free(r.first_rows.items);
    free(r.changed.items);
    json_decref(current);
    json_decref(document);
    return code;
}
