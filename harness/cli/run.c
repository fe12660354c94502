#include "harness/cli/cli.h"

#include "base/file.h"
#include "harness/cli/case_flags.h"
#include "harness/cli/sharding.h"
#include "harness/spec/case_files.h"
#include "harness/spec/suite.h"

#include <stdlib.h>

typedef struct {
    options *o;
    run_settings settings;
    kernel_list files, kernels; /* the user's; and those with the built-in ones after them */
    const op_spec *op;          /* --op */
    unsigned dtypes, patterns;
    case_list cases;
} request;

static bool add_case(request *r, test_case c, tl_error *err) {
    if (!r->patterns)
        ARRAY_PUSH(&r->cases, c);
    for (unsigned left = r->patterns; left; left &= left - 1) {
        c.pattern = (op_pattern)__builtin_ctz(left);
        if (!case_check_files(&c, err))
            return false;
        ARRAY_PUSH(&r->cases, c);
    }
    return true;
}

static bool is_selected(const request *r, const test_case *c) {
    bool has_file = !r->files.count;
    for (size_t i = 0; i < r->files.count; i++)
        has_file |= r->files.items[i]->op == c->op;
    return has_file && (!r->op || r->op == c->op) && (!r->dtypes || r->dtypes >> c->dtype & 1);
}

static bool add_selected(request *r, const suite *from, tl_error *err) {
    for (size_t i = 0; i < from->uncovered.count; i++)
        if (string_list_find(&r->settings.uncovered, from->uncovered.items[i]) < 0)
            ARRAY_PUSH(&r->settings.uncovered, from->uncovered.items[i]);
    for (size_t i = 0; i < from->cases.count; i++)
        if (is_selected(r, &from->cases.items[i]) && !add_case(r, from->cases.items[i], err))
            return false;
    return true;
}

static bool add_model(request *r, tl_error *err) {
    text source = {0};
    suite made = {0};
    bool ok = cli_model_suite(r->o, &source, err) &&
              suite_parse(&r->o->pool, source.data, r->o->model, r->settings.seed, &made, err) &&
              add_selected(r, &made, err);
    suite_free(&made);
    text_free(&source);
    return ok;
}

static bool add_suites(request *r, tl_error *err) {
    options *o = r->o;
    if (o->sets.count && !o->model)
        return error_set(err,
                         "--set does not apply to --suite, whose cases have their own parameters");
    if (o->inputs.count)
        return error_set(
            err,
            "--input does not apply to --suite or --model; a suite's case has the key 'inputs'");
    for (size_t i = 0; i < o->suites.count; i++) {
        suite loaded;
        bool ok = suite_load(&o->pool, o->suites.items[i], r->settings.seed, &loaded, err);
        ok = ok && add_selected(r, &loaded, err);
        suite_free(&loaded);
        if (!ok)
            return false;
    }
    return !o->model || add_model(r, err);
}

/* The cases that --set describes, for a user's kernel or, with NULL, for --op. */
static bool add_described(request *r, const op_spec *op, const kernel *k, tl_error *err) {
    if (k && r->op && r->op != op)
        return error_set(err, "%s is a kernel for %s, not for %s", k->name, op->name, r->op->name);
    unsigned dtypes = r->dtypes;
    if (!cli_choose_dtypes(r->o, op, k, &dtypes, err))
        return false;
    for (; dtypes; dtypes &= dtypes - 1) {
        dtype type = (dtype)__builtin_ctz(dtypes);
        test_case c;
        if (!op_parse_dtype(op, DTYPES[type].name, &type, err) ||
            !cli_single_case(r->o, op, k, type, r->settings.seed, &c, err) || !add_case(r, c, err))
            return false;
    }
    return true;
}

static bool choose_cases(request *r, tl_error *err) {
    if (r->o->suites.count || r->o->model)
        return add_suites(r, err);
    if (!r->files.count && r->op && r->op->own)
        return error_set(err,
                         "%s has no built-in kernels: name a kernel's file; `tlbench new %s --lang "
                         "cuda` starts one",
                         r->op->name, r->o->op);
    if (!r->files.count)
        return r->op
                   ? add_described(r, r->op, NULL, err)
                   : error_set(
                         err,
                         "say what to run: --suite NAME, --model FILE, --op OP or a kernel's file; "
                         "see `tlbench run --help`");
    for (size_t i = 0; i < r->files.count; i++)
        if (!add_described(r, r->files.items[i]->op, r->files.items[i], err))
            return false;
    return true;
}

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
    bool ok = kernels_load_builtin(&loader, r->op, &builtin, err) &&
              ((!r->o->baselines && !wanted->count) ||
               kernels_load_baselines(&loader, r->op, &builtin, err)) &&
              check_kernel_names(wanted, &builtin, err);
    /* --baselines adds them all, unless --kernel names some. */
    bool all_baselines = r->o->baselines;
    for (size_t i = 0; i < builtin.count; i++)
        all_baselines &= !builtin.items[i]->baseline || !is_wanted(builtin.items[i], wanted);
    for (size_t i = 0; i < r->files.count; i++)
        ARRAY_PUSH(&r->kernels, r->files.items[i]);
    for (size_t i = 0; ok && i < builtin.count; i++) {
        bool chosen = !wanted->count || is_wanted(builtin.items[i], wanted) ||
                      (all_baselines && builtin.items[i]->baseline);
        if (chosen && string_list_find(&r->o->operands, builtin.items[i]->name) < 0)
            ARRAY_PUSH(&r->kernels, builtin.items[i]);
    }
    free(builtin.items);
    return ok;
}

static int plan_and_run(request *r, device_choice *choice) {
    fleet devices;
    tl_error err;
    choice->options.timed = r->settings.timed;
    choice->kernels = choice->automatic && r->files.count ? &r->files : &r->kernels;
    cli_open_fleet(choice, &devices);
    plan p = plan_new(&r->settings);
    p.spares_cpu = r->o->suites.count || r->o->model;
    bool ok = true;
    for (size_t i = 0; ok && i < r->cases.count; i++)
        ok = plan_add_all(&p, &r->cases.items[i], &r->kernels, devices.lanes.items,
                          devices.lanes.count, &err);
    int code = ok ? cli_execute(r->o, &p, &devices, choice, &r->files) : cli_fail(EXIT_USAGE, &err);
    plan_free(&p);
    fleet_close(&devices);
    return code;
}

int cli_run(options *o) {
    request r = {.o = o};
    device_choice choice;
    tl_error err;
    bool ok = cli_settings(o, "run", &r.settings, &err) && cli_device_choice(o, &choice, &err) &&
              (!o->op || (r.op = op_find(o->op, &err))) && cli_dtypes(o, &r.dtypes, &err) &&
              cli_patterns(o, &r.patterns, &err) && cli_load_kernels(o, &r.files, &err) &&
              choose_cases(&r, &err) && choose_kernels(&r, &err) &&
              cli_take_shard(o, &r.kernels, &r.cases, &r.settings, &err);
    int code = ok ? plan_and_run(&r, &choice) : cli_fail(EXIT_USAGE, &err);
    free(r.files.items);
    free(r.kernels.items);
    free(r.cases.items);
    free(r.settings.uncovered.items);
    return code;
}
