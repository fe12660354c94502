#include "harness/commands/replay.h"

#include "base/file.h"
#include "harness/analysis/results.h"
#include "harness/commands/chosen_devices.h"
#include "harness/commands/execution.h"
#include "harness/commands/full_check.h"
#include "harness/commands/stored_kernel.h"
#include "harness/commands/stored_run.h"
#include "harness/report/differences.h"
#include "harness/store/stored_case.h"

#include <stdlib.h>

typedef struct {
    const replay_request *request;
    execution e;
    bool moved;      /* the user chose the devices, so every result runs on those */
    bool one_result; /* and not all of its run */
    const stored_run *run;
    result_list results; /* but those of versions from git */
    const char *folder;  /* where its tensors' files are looked for second */
    size_t unplanned;    /* results that had a verdict, and now have no device */
    kernel_list kernels;
    ARRAY(const stored_result *) first_rows; /* of each of those */
    string_list changed;                     /* files of ops and tensors */
    string_list device_ids;                  /* that the results ran on */
    full_check_list checks;
} replaying;

/* A check chooses what the simulator leaves out, and a replay leaves out the same. */
static bool is_spared_simulation(const stored_run *run, const stored_result *row) {
    return run->kind != RUN_KIND_RUN && result_is_simulated(row) && result_skipped(row) &&
           run->exit_code != EXIT_NOT_RUN;
}

static bool load_run(replaying *r, tl_error *err) {
    arena *pool = &r->e.out->pool;
    if (r->one_result) {
        store *db = store_open_for_reading(r->e.settings.database, err);
        r->run = db ? store_read_result(db, pool, r->request->result_id, err) : NULL;
        store_close(db);
    } else {
        r->run = stored_run_load(pool, r->e.settings.database, r->request->run, err);
    }
    if (!r->run)
        return false;
    FOR_EACH (row, r->run->results)
        if (result_is_current(row) && (r->one_result || !is_spared_simulation(r->run, row)))
            ARENA_PUSH(pool, &r->results, row);
    if (results_count(r->run->results, result_is_current) < r->run->results.count)
        request_warn(
            r->e.common,
            "note: versions from git are not replayed; `run --against` compares with them");
    return true;
}

/* The folder in which this database's own run of that uuid started, if it is not the current one.
 */
static const char *find_run_folder(replaying *r) {
    tl_error ignored;
    store *db = store_open_for_reading(r->e.settings.database, &ignored);
    const char *folder = db ? store_run_folder(db, r->run->uuid, &r->e.out->pool) : "";
    store_close(db);
    return *folder && !path_is_same(folder, ".") ? folder : ".";
}

/* Loads a result's kernel once. */
static const kernel *kernel_of(replaying *r, const stored_result *row, tl_error *err) {
    const char *name = row->kernel;
    for (size_t i = 0; i < r->kernels.count; i++) {
        const stored_result *first = r->first_rows.items[i];
        if (string_equal(first->kernel, name) &&
            string_equal(first->case_options.problem, row->case_options.problem) &&
            field_equal(&RESULT_TYPE, first, row, RESULT_overrides))
            return r->kernels.items[i];
    }
    const kernel *k = stored_kernel_load(&r->e.out->pool, r->e.settings.database, row, err);
    if (k) {
        ARRAY_PUSH(&r->kernels, k);
        ARRAY_PUSH(&r->first_rows, row);
        if (!string_equal(digest_hex(k->hash).hex, row->source_hash))
            request_warn(r->e.common, "note: %s has changed since that run", name);
    }
    return k;
}

static void adopt_limits(replaying *r) {
    double timeout_s = r->run->settings.timeout_s;
    if (!r->request->times.rounds)
        r->e.settings.rounds = MIN(MAX(r->run->settings.repeat, 1), MOST_REPEATS);
    if (r->request->how.timeout_s == 0 && timeout_s > 0 && timeout_s < LONGEST_TIME_S)
        r->e.settings.timeout_s = timeout_s;
}

/* Takes from the results what the request leaves open: devices, timing and strictness. */
static bool adopt_settings(replaying *r, tl_error *err) {
    bool timed = false;
    r->moved = r->e.choice.automatic || r->e.choice.backends.count || r->e.choice.devices.count;
    FOR_EACH (row, r->results) {
        const char *id = row->device;
        if (!kernel_of(r, row, err))
            return false;
        if (string_list_find(&r->device_ids, id) < 0)
            ARRAY_PUSH(&r->device_ids, id);
        timed |= !isnan(row->median_ns) || row->cause.kind == CAUSE_TIMED;
        r->e.settings.hot |=
            r->request->times.cache == CACHE_DEFAULT && row->cache == CACHE_MODE_HOT;
        r->e.choice.adds_simulator |= r->moved && !r->one_result && result_is_simulated(row);
        r->e.settings.sanitize |= *row->sanitizer != '\0';
    }
    adopt_limits(r);
    r->folder = find_run_folder(r);
    r->e.settings.timed &= timed;
    r->e.settings.strict |= r->run->strict;
    r->e.settings.seed = (uint64_t)r->run->seed;
    return r->moved || devices_choose(&r->e.out->pool, &(device_request){.devices = r->device_ids},
                                      &r->e.choice, err);
}

static bool is_runner_of(const replaying *r, const runner *on, const stored_result *row) {
    const char *tool = row->sanitizer;
    if (on->tool || *tool)
        return on->tool && string_equal(on->tool->name, tool);
    /* Where a run is moved to other devices, what was simulated still is. */
    bool stays = r->e.choice.adds_simulator && !device_choice_names_simulator(&r->e.choice) &&
                 (on->info.is_simulated || result_is_simulated(row));
    return (r->moved && !stays) || string_equal(on->id, row->device);
}

static bool plan_result(replaying *r, plan *p, const stored_result *row, tl_error *err) {
    const kernel *k = kernel_of(r, row, err);
    test_case c;
    if (!k || !stored_case_load(row, r->folder, &c, err))
        return false;
    if (k->op != c.op)
        return error_set(err, "%s is now a kernel for %s, not for %s", k->name, k->op->name,
                         c.op->name);
    size_t told = r->changed.count;
    stored_case_find_changes(row, &c, &r->changed);
    for (; told < r->changed.count; told++)
        request_warn(r->e.common, "note: %s has changed since that run", r->changed.items[told]);
    /* What was judged then must be judged now. */
    c.source = !result_skipped(row)           ? CASE_WRITTEN
               : r->run->kind == RUN_KIND_RUN ? CASE_SUPPLIED
                                              : CASE_GENERATED;
    /* What ran then runs now, whether or not --large let it. */
    c.options.large &= r->moved || result_skipped(row);
    bool planned = false;
    for (size_t i = 0; i < r->e.devices.runners.count; i++) {
        runner *on = r->e.devices.runners.items[i];
        if (!is_runner_of(r, on, row) || !kernel_runs_on(k, &on->info) ||
            (c.options.ends && !on->info.is_simulated))
            continue;
        if (!plan_add(p, &c, k, on, err))
            return false;
        planned = true;
    }
    r->unplanned += !planned && (r->moved ? result_failed(row) : !result_skipped(row));
    return true;
}

static size_t count_verdicts(const stored_run *run) {
    size_t count = 0;
    FOR_EACH (row, run->results)
        count += !result_skipped(row);
    return count;
}

/* Leaving out what failed, or what was missing then, must not make a pass. */
static void note_gaps(const replaying *r, session *s, const stored_run *replayed) {
    if (r->unplanned)
        session_note(s, NOTE_PROBLEM, NULL, NULL, "%zu of the run's results could not run again",
                     r->unplanned);
    if (!r->one_result && r->run->exit_code == EXIT_REGRESSION)
        session_note(s, NOTE_PROBLEM, NULL, NULL,
                     "the replayed run found a regression, which only `run --against` can judge");
    if (!r->one_result && r->run->exit_code == EXIT_NOT_RUN &&
        count_verdicts(replayed) <= count_verdicts(r->run))
        session_note(s, NOTE_PROBLEM, NULL, NULL,
                     "the replayed run was incomplete, and this one has no more results");
}

static bool is_case_of(const test_case *c, const stored_result *row) {
    text shape = {0};
    case_format_params(c, ",", &shape);
    bool same = string_equal(DTYPES[c->dtype].name, row->dtype) &&
                string_equal(text_string(&shape), row->shape);
    text_free(&shape);
    return same;
}

/* What failed in the full check of `tune` is stored under the tuned case, on which it may be right.
 */
static void repeat_full_check(replaying *r, session *s, const stored_result *row) {
    tl_error ignored; /* it was loaded for the plan */
    const kernel *k = kernel_of(r, row, &ignored);
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *history = s->records.items[i];
        for (size_t j = 0;
             history->k == k && is_runner_of(r, history->on, row) && j < history->judged.count;
             j++) {
            judged_case *now = &history->judged.items[j];
            if (now->status != STATUS_PASS || !is_case_of(now->c, row))
                continue;
            full_check check =
                full_check_make(&r->checks, s->settings, k, now->c->dtype, history->on, false);
            result overturned = result_new(now->c, k, &history->on->info);
            result_set(&overturned, STATUS_FAIL, row->cause.kind, "it %s", check.summary);
            if (check.failed)
                session_overturn(s, history->on, now->id, STATUS_PASS, &overturned);
            else if (!check.passed)
                session_note(s, NOTE_PROBLEM, k, history->on, "%s %s", k->name, check.summary);
            result_free(&overturned);
        }
    }
}

static void note_differences(const replaying *r, session *s) {
    const stored_run *replayed =
        s->lost ? NULL : store_read_run(s->db, &r->e.out->pool, s->run_id, &s->why_lost);
    s->lost = !replayed;
    if (!replayed)
        return;
    run_differences found = differences_find(&r->e.out->pool, r->run, replayed, r->moved);
    string_list lines = differences_describe(&r->e.out->pool, &found);
    FOR_EACH (line, lines)
        session_note(s, NOTE_DIFFERS, NULL, NULL, "%s", line);
    note_gaps(r, s, replayed);
    tl_error gap;
    if (!r->one_result && !run_finished(r->run))
        session_note(s, NOTE_PROBLEM, NULL, NULL, "the replayed run %s, and so does this one",
                     run_is_merged(r->run) ? "lacks a shard"
                                           : "did not finish, so it lacks results");
    else if (!r->one_result && !run_is_whole(r->run, &gap))
        session_note(s, NOTE_DIFFERS, NULL, NULL, "only a part of the run was replayed, for %s",
                     gap.message);
}

static void finish_replay(void *context, session *s) {
    replaying *r = context;
    FOR_EACH (row, r->results)
        if (result_failed(row) && !session_should_stop(s) &&
            (row->cause.kind == CAUSE_DEFAULTS || row->cause.kind == CAUSE_CHECK))
            repeat_full_check(r, s, row);
    note_differences(r, s);
}

static void plan_and_replay(replaying *r) {
    execution *e = &r->e;
    tl_error err;
    execution_open_devices(e, &r->kernels);
    plan p = plan_new(&e->settings);
    bool ok = true;
    for (size_t i = 0; ok && i < r->results.count; i++)
        ok = plan_result(r, &p, r->results.items[i], &err);
    for (size_t i = 0; i < r->kernels.count; i++)
        if (!r->kernels.items[i]->builtin)
            ARRAY_PUSH(&e->named, r->kernels.items[i]);
    if (ok && destinations_check_kernels(&e->out->places, &e->named, &err))
        execution_perform_plan(e, &p, finish_replay, r);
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
    if (execution_configure(&r.e, &request->how, &request->times, (seed_request){0}, &err) &&
        load_run(&r, &err) && adopt_settings(&r, &err))
        plan_and_replay(&r);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    execution_free(&r.e);
    free(r.kernels.items);
    free(r.first_rows.items);
    free(r.changed.items);
    free(r.checks.items);
    free(r.device_ids.items);
    return out;
}
