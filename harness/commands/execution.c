#include "harness/commands/execution.h"

#include "base/file.h"
#include "base/replace.h"
#include "harness/commands/chosen_devices.h"
#include "harness/commands/dry_run.h"
#include "harness/engine/dump.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

execution execution_new(run_kind kind, const common_request *common, command_outcome *out) {
    out->places.stores_results = true;
    return (execution){
        .common = common,
        .out = out,
        .settings = {.kind = kind,
                     .command = common->origin ? common->origin : RUN_KIND_NAMES[kind],
                     .database = out->places.database,
                     .verbose = common->verbose,
                     .listener = common->listener,
                     .rounds = 1,
                     .dump_all = true}};
}

bool execution_configure(execution *e, const execution_request *how, const times_request *times,
                         seed_request seed, tl_error *err) {
    run_settings *settings = &e->settings;
    settings->label = how->label;
    settings->dump_folder = e->out->places.dump = how->dump;
    settings->timeout_s = how->timeout_s;
    settings->strict = how->strict;
    settings->fail_fast = how->fail_fast;
    settings->omits_simulator = how->omits_simulator;
    settings->timed = !times->skipped;
    settings->hot = times->cache == CACHE_HOT;
    settings->rounds = times->rounds ? times->rounds : 1;
    if (settings->rounds < 1 || settings->rounds > MOST_REPEATS)
        return error_set(err, "--repeat takes a whole number from 1 to %d, not '%lld'",
                         MOST_REPEATS, (long long)settings->rounds);
    return destinations_check(&e->out->places, err) &&
           request_check_time("timeout", how->timeout_s, err) &&
           request_seed(e->common, seed, &settings->seed, err) &&
           devices_choose(&e->out->pool, &how->where, &e->choice, err) &&
           (!how->omits_simulator || !device_choice_names_simulator(&e->choice) ||
            error_set(err, "--no-sim leaves out the simulator, which --backend or --device names"));
}

void execution_open_devices(execution *e, const kernel_list *kernels) {
    e->choice.kernels = kernels;
    e->choice.options.timed = e->settings.timed;
    e->choice.keeps_times = e->settings.timed && !e->is_dry;
    devices_open(e->common, &e->choice, &e->devices);
    if (e->settings.sanitize)
        device_set_add_sanitizers(&e->out->pool, &e->devices);
}

/* If this run is cut short, an earlier one's report must not be taken for its own. */
static bool prepare_destinations(const destinations *places, tl_error *err) {
    return (!places->dump || folder_create(places->dump, 0777, err)) &&
           (!places->output || replace_begin(places->output) ||
            error_set(err, "cannot write %s: %s", places->output, strerror(errno)));
}

static void finish(execution *e, session *s) {
    command_outcome *out = e->out;
    tl_error err;
    out->exit_code = session_finish(s, &e->choice, &e->named);
    if (s->lost) {
        err = s->why_lost;
        error_prefix(&err, "cannot store results");
        outcome_fail(out, EXIT_NOT_RUN, &err);
    }
    if ((out->run = store_read_run(s->db, &out->pool, s->run_id, &err)))
        out->kind = OUTCOME_RUN;
    else
        outcome_fail(out, EXIT_NOT_RUN, &err);
}

void execution_perform(execution *e, session_work *work, void *context) {
    session s;
    tl_error err;
    if (session_open(&s, &e->settings, &e->devices, &err) &&
        prepare_destinations(&e->out->places, &err)) {
        for (const early_note *n = e->notes.items; n < e->notes.items + e->notes.count; n++)
            session_note(&s, n->kind, n->k, n->on, "%s", n->text);
        work(context, &s);
        finish(e, &s);
    } else {
        outcome_fail(e->out, EXIT_NOT_RUN, &err);
    }
    session_close(&s);
}

static void tell_resumption(const common_request *common, const session *s) {
    char renamed[48] = "";
    if (s->run_id != s->resumed_id)
        snprintf(renamed, sizeof(renamed), ", as run %lld", (long long)s->run_id);
    if (s->resumed_id)
        request_warn(common, "resuming run %lld, which has %zu results%s", (long long)s->resumed_id,
                     s->passed + s->failed, renamed);
    else
        request_warn(common, "note: no interrupted run has these cases, kernels, devices and "
                             "flags, so this one starts from the beginning");
}

typedef struct {
    const common_request *common;
    const plan *p;
    session_work *afterwards;
    void *context;
} planned_work;

static void follow_plan(void *context, session *s) {
    const planned_work *work = context;
    const command_listener *listener = &work->common->listener;
    if (s->resumed_id)
        session_restore(s, work->p);
    if (s->settings->resumes)
        tell_resumption(work->common, s);
    if (s->settings->plan_hash && listener->became_resumable)
        listener->became_resumable(listener->context);
    session_execute(s, work->p, 0, 0);
    session_repeat(s);
    work->afterwards(work->context, s);
    session_explain(s);
}

static void preview_plan(execution *e, const plan *p) {
    command_outcome *out = e->out;
    bool lacks_device = false;
    out->kind = OUTCOME_PREVIEW;
    out->preview = dry_run_preview(&out->pool, p, &e->named);
    for (size_t i = 0; i < e->devices.absent.count; i++) {
        const absence *a = &e->devices.absent.items[i];
        lacks_device |= a->matters;
        if (a->matters || !out->preview.runs)
            request_warn(e->common, "%s: %s", a->name, a->why.message);
    }
    out->exit_code = out->preview.runs && !lacks_device ? EXIT_PASSED : EXIT_NOT_RUN;
}

void execution_perform_plan(execution *e, const plan *p, session_work *afterwards, void *context) {
    tl_error err;
    if (!dump_check(p, &err))
        outcome_fail(e->out, EXIT_USAGE, &err);
    else if (e->is_dry)
        preview_plan(e, p);
    else
        execution_perform(e, follow_plan, &(planned_work){e->common, p, afterwards, context});
}

void execution_free(execution *e) {
    device_set_close(&e->devices);
    free(e->named.items);
    free(e->notes.items);
    free(e->settings.uncovered.items);
}
