#include "harness/cli/cli.h"

#include "base/file.h"
#include "harness/cli/sharding.h"
#include "harness/commands/tune_winners.h"
#include "harness/load/kernel_load.h"

#include <stdlib.h>

typedef struct {
    options *o;
    run_settings settings;
    selection chosen;
    kernel_list kernels; /* the user's, and then the built-in ones */
    winners tuned;
    revision_gate gate;
} request;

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

static bool choose_kernels(request *r, tl_error *err) {
    const string_list *wanted = &r->o->kernels;
    kernel_list builtin = {0};
    const kernel_loader loader = {.pool = &r->o->pool};
    bool ok = kernels_load_builtin(&loader, r->chosen.op, &builtin, err) &&
              ((!r->o->baselines && !wanted->count) ||
               kernels_load_baselines(&loader, r->chosen.op, &builtin, err)) &&
              check_kernel_names(wanted, &builtin, err);
    /* --baselines adds them all, unless --kernel names some. */
    bool all_baselines = r->o->baselines;
    for (size_t i = 0; i < builtin.count; i++)
        all_baselines &= !builtin.items[i]->baseline || !is_wanted(builtin.items[i], wanted);
    for (size_t i = 0; i < r->chosen.files.count; i++)
        ARRAY_PUSH(&r->kernels, r->chosen.files.items[i]);
    for (size_t i = 0; ok && i < builtin.count; i++) {
        bool chosen = (!wanted->count && !r->o->against) || is_wanted(builtin.items[i], wanted) ||
                      (all_baselines && builtin.items[i]->baseline);
        if (chosen && string_list_find(&r->o->operands, builtin.items[i]->name) < 0)
            ARRAY_PUSH(&r->kernels, builtin.items[i]);
    }
    free(builtin.items);
    return ok;
}

static bool load_winners(request *r, tl_error *err) {
    if (r->o->untuned || r->o->against) /* a winner would fit only one of the versions */
        return true;
    if (!winners_load(r->settings.database, &r->tuned, err))
        return false;
    for (size_t i = 0; i < r->kernels.count; i++)
        if (winners_are_stale(&r->tuned, r->kernels.items[i]))
            cli_warn("note: %s has changed since it was tuned, so it runs with its defaults",
                     r->kernels.items[i]->name);
    return true;
}

static int plan_and_run(request *r, device_choice *choice) {
    device_set devices;
    tl_error err;
    choice->options.timed = r->settings.timed;
    choice->keeps_times = r->settings.timed && !r->o->dry_run;
    choice->kernels = choice->automatic && r->chosen.files.count ? &r->chosen.files : &r->kernels;
    cli_open_device_set(choice, &devices);
    plan p = plan_new(&r->settings);
    p.spares_cpu = r->o->suites.count || r->o->model;
    p.substitute = winners_substitute;
    p.substitutes = &r->tuned;
    bool ok = true;
    for (size_t i = 0; ok && i < r->chosen.cases.count; i++)
        ok = plan_add_all(&p, &r->chosen.cases.items[i], &r->kernels, devices.runners.items,
                          devices.runners.count, &err);
    digest_name plan_hash = digest_hex(plan_digest(&p));
    r->settings.plan_hash = arena_string(&r->o->pool, plan_hash.hex);
    r->settings.arguments = r->o->words + 1;
    const char *unhashed = r->o->resume ? plan_find_unhashed_code(&p) : NULL;
    if (unhashed)
        cli_warn("note: what %s links, imports or includes may have changed unseen, so this run "
                 "starts from the beginning",
                 unhashed);
    r->settings.resumes = r->o->resume && !unhashed;
    int code = ok ? cli_execute(r->o, &p, &devices, choice, &r->chosen.files, &r->gate)
                  : cli_fail(EXIT_USAGE, &err);
    plan_free(&p);
    device_set_close(&devices);
    return code;
}

int cli_run(options *o) {
    if (o->resume && !selection_is_given(o))
        return cli_resume_latest(o);
    if (o->resume && string_equal(o->seed, "random"))
        cli_recall_seed(o);
    request r = {.o = o};
    device_choice choice;
    tl_error err;
    bool ok = cli_settings(o, RUN_KIND_RUN, &r.settings, &err) &&
              cli_device_choice(o, &choice, &err) &&
              selection_make(o, &r.settings, &r.chosen, &err) && choose_kernels(&r, &err) &&
              cli_take_shard(o, &r.kernels, &r.chosen.cases, &r.settings, &err) &&
              against_prepare(o, &r.chosen.files, &r.settings, &r.kernels, &r.gate, &err);
    int code = !ok                       ? cli_fail(EXIT_USAGE, &err)
               : !load_winners(&r, &err) ? cli_fail(EXIT_NOT_RUN, &err)
                                         : plan_and_run(&r, &choice);
    earlier_free(&r.gate.versions);
    winners_free(&r.tuned);
    selection_free(&r.chosen);
    free(r.kernels.items);
    free(r.settings.uncovered.items);
    return code;
}
