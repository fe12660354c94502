#include "harness/commands/run.h"

#include "base/file.h"
#include "harness/commands/against.h"
#include "harness/commands/answers.h"
#include "harness/commands/selection.h"
#include "harness/commands/sharding.h"
#include "harness/commands/tune_winners.h"
#include "harness/load/kernel_load.h"

#include <stdlib.h>

typedef struct {
    const run_request *request;
    execution e;
    selection chosen;
    kernel_list kernels; /* the user's, and then the built-in ones */
    winners tuned;
    revision_gate gate;
} running;

static bool is_wanted(const kernel *k, const string_list *wanted) {
    return string_list_find(wanted, k->name) >= 0 ||
           string_list_find(wanted, path_name(k->name)) >= 0;
}

static bool check_kernel_names(const string_list *wanted, const kernel_list *builtin,
                               tl_error *err) {
    string_list names = {0};
    bool ok = true;
    ARRAY_PUSH(&names, "none");
    for (size_t i = 0; i < builtin->count; i++) {
        ARRAY_PUSH(&names, builtin->items[i]->name);
        ARRAY_PUSH(&names, path_name(builtin->items[i]->name));
    }
    for (size_t i = 0; ok && i < wanted->count; i++)
        ok = string_list_find(&names, wanted->items[i]) >= 0 ||
             error_unknown_name(err, "kernel", wanted->items[i], names.items, names.count);
    free(names.items);
    return ok;
}

static bool choose_kernels(running *r, tl_error *err) {
    const string_list *wanted = &r->request->builtins;
    kernel_list builtin = {0};
    const kernel_loader loader = {.pool = &r->e.out->pool};
    bool ok = kernels_load_builtin(&loader, r->chosen.op, &builtin, err) &&
              ((!r->request->baselines && !wanted->count) ||
               kernels_load_baselines(&loader, r->chosen.op, &builtin, err)) &&
              check_kernel_names(wanted, &builtin, err);
    /* --baselines adds them all, unless --kernel names some. */
    bool all_baselines = r->request->baselines;
    for (size_t i = 0; i < builtin.count; i++)
        all_baselines &= !builtin.items[i]->baseline || !is_wanted(builtin.items[i], wanted);
    for (size_t i = 0; i < r->e.named.count; i++)
        ARRAY_PUSH(&r->kernels, r->e.named.items[i]);
    for (size_t i = 0; ok && i < builtin.count; i++) {
        bool chosen = (!wanted->count && !r->request->against) ||
                      is_wanted(builtin.items[i], wanted) ||
                      (all_baselines && builtin.items[i]->baseline);
        if (chosen && string_list_find(&r->request->what.kernels.files, builtin.items[i]->name) < 0)
            ARRAY_PUSH(&r->kernels, builtin.items[i]);
    }
    free(builtin.items);
    return ok;
}

static bool load_winners(running *r, tl_error *err) {
    if (r->request->untuned ||
        r->request->against) /* a winner would fit only one of the versions */
        return true;
    if (!winners_load(&r->e.out->pool, r->e.settings.database, &r->tuned, err))
        return false;
    for (size_t i = 0; i < r->kernels.count; i++)
        if (winners_are_stale(&r->tuned, r->kernels.items[i]))
            request_warn(r->e.common,
                         "note: %s has changed since it was tuned, so it runs with its defaults",
                         r->kernels.items[i]->name);
    return true;
}

static bool is_same_command(const string_list *stored, char *const *words) {
    for (size_t i = 0;; i++, words++) {
        while (i < stored->count && string_equal(stored->items[i], "--resume"))
            i++;
        while (string_equal(*words, "--resume"))
            words++;
        if (!*words || i == stored->count || !string_equal(stored->items[i], *words))
            return !*words && i == stored->count;
    }
}

/* A random seed stays what it was in the latest interrupted run of the same command line. */
static seed_request recall_seed(const run_request *request) {
    seed_request seed = request->what.cases.seed;
    if (!request->resume || seed.kind != SEED_RANDOM || !request->common.words)
        return seed;
    tl_error ignored; /* the run itself tells what is wrong with the database */
    store *db = store_open_for_reading(request_database(&request->common), &ignored);
    arena pool = {0};
    run_list runs = {0};
    if (db)
        store_read_interrupted(db, &pool, &runs, &ignored);
    FOR_EACH (run, runs)
        if (seed.kind == SEED_RANDOM && !run->shard &&
            is_same_command(&run->arguments, request->common.words))
            seed = (seed_request){SEED_GIVEN, (uint64_t)run->seed};
    arena_free(&pool);
    store_close(db);
    return seed;
}

static void make_resumable(running *r, const plan *p) {
    run_settings *settings = &r->e.settings;
    const char *unhashed = r->request->resume ? plan_find_unhashed_code(p) : NULL;
    settings->plan_hash = arena_string(&r->e.out->pool, digest_hex(plan_digest(p)).hex);
    settings->arguments = r->request->common.words;
    settings->resumes = r->request->resume && !unhashed;
    if (unhashed)
        request_warn(r->e.common,
                     "note: what %s links, imports or includes may have changed "
                     "unseen, so this run starts from the beginning",
                     unhashed);
}

/* A gate would pass over such a case in silence. */
static void note_uncounted(session *s) {
    FOR_EACH (history, s->records) {
        size_t count = 0;
        FOR_EACH (skip, history->skips)
            count += skip.result.cause.kind == CAUSE_BUDGET;
        if (count && !history->k->revision)
            session_note(s, NOTE_PROBLEM, history->k, history->on,
                         "%s has no counts for %zu of its cases, which the simulator cannot run "
                         "whole; choose smaller ones, or raise --timeout",
                         history->k->name, count);
    }
}

static void judge_revisions(void *context, session *s) {
    const running *r = context;
    if (s->settings->counts)
        note_uncounted(s);
    if (r->request->against)
        against_decide(&r->gate, s);
}

static void plan_and_run(running *r) {
    execution *e = &r->e;
    tl_error err;
    execution_open_devices(e, e->choice.automatic && e->named.count ? &e->named : &r->kernels);
    plan p = plan_new(&e->settings);
    p.spares_cpu = selection_has_suite(&r->request->what);
    p.substitute = winners_substitute;
    p.substitutes = &r->tuned;
    bool ok = true;
    for (size_t i = 0; ok && i < r->chosen.cases.count; i++)
        ok = plan_add_all(&p, &r->chosen.cases.items[i], &r->kernels, e->devices.runners.items,
                          e->devices.runners.count, &err);
    if (ok) {
        make_resumable(r, &p);
        execution_perform_plan(e, &p, judge_revisions, r);
    } else {
        outcome_fail(e->out, EXIT_USAGE, &err);
    }
    plan_free(&p);
}

/* Counts are taken on sim:0, beside what is named, unless the simulator itself is. */
static bool configure(running *r, tl_error *err) {
    const run_request *request = r->request;
    execution_request how = request->how;
    r->e.settings.counts = request->gate.counts;
    if (!execution_configure(&r->e, &how, &request->times, recall_seed(request), err))
        return false;
    if (!request->gate.counts || device_choice_names_simulator(&r->e.choice))
        return true;
    if (how.where.automatic)
        return error_set(err, "--counts does not go with --backend auto; name the backend");
    ARENA_PUSH(&r->e.out->pool, &r->e.choice.devices, "sim:0");
    return true;
}

static bool prepare(running *r, tl_error *err) {
    const run_request *request = r->request;
    execution *e = &r->e;
    e->is_dry = request->dry_run;
    selection_add_inputs(&e->out->pool, &request->what, &e->out->places);
    if (!configure(r, err) || !selection_make(e, &request->what, &r->chosen, err))
        return false;
    e->settings.named.builtins = request->builtins;
    bool has_problem = request->what.kernels.problem.path;
    if (has_problem && request->against)
        return error_set(err, "--against does not go with --problem; name both answers instead");
    return choose_kernels(r, err) &&
           (!has_problem || !request->baselines || answers_add_baseline(e, &r->kernels, err)) &&
           sharding_apply(request, &r->kernels, &r->chosen.cases, &e->settings, err) &&
           against_prepare(e, request, &r->kernels, &r->gate, err);
}

command_outcome command_run(const run_request *request) {
    command_outcome out = outcome_new(&request->common);
    running r = {.request = request, .e = execution_new(RUN_KIND_RUN, &request->common, &out)};
    tl_error err;
    if (!prepare(&r, &err))
        outcome_fail(&out, EXIT_USAGE, &err);
    else if (!load_winners(&r, &err))
        outcome_fail(&out, EXIT_NOT_RUN, &err);
    else
        plan_and_run(&r);
    execution_free(&r.e);
    earlier_free(&r.gate.versions);
    selection_free(&r.chosen);
    free(r.kernels.items);
    return out;
}
