#include "harness/cli/selection.h"

#include "harness/cli/case_flags.h"
#include "harness/cli/cli.h"
#include "harness/load/op_lookup.h"
#include "harness/load/suite.h"
#include "harness/model/case_files.h"

#include <stdlib.h>

static bool add_case(selection *r, test_case c, tl_error *err) {
    if (r->patterns || !(r->o->suites.count || r->o->model))
        c.source = CASE_WRITTEN;
    else if (c.source == CASE_GENERATED)
        c.source = CASE_SUPPLIED;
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

static bool is_selected(const selection *r, const test_case *c) {
    bool has_file = !r->files.count;
    for (size_t i = 0; i < r->files.count; i++)
        has_file |= r->files.items[i]->op == c->op;
    return has_file && (!r->op || r->op == c->op) && (!r->dtypes || r->dtypes >> c->dtype & 1);
}

static bool add_selected(selection *r, const suite *from, tl_error *err) {
    for (size_t i = 0; i < from->uncovered.count; i++)
        if (string_list_find(&r->settings->uncovered, from->uncovered.items[i]) < 0)
            ARRAY_PUSH(&r->settings->uncovered, from->uncovered.items[i]);
    for (size_t i = 0; i < from->cases.count; i++)
        if (is_selected(r, &from->cases.items[i]) && !add_case(r, from->cases.items[i], err))
            return false;
    return true;
}

static bool add_model(selection *r, tl_error *err) {
    text source = {0};
    suite made = {0};
    bool ok = cli_model_suite(r->o, &source, err) &&
              suite_parse(&r->o->pool, source.data, r->o->model, r->settings->seed, &made, err) &&
              add_selected(r, &made, err);
    suite_free(&made);
    text_free(&source);
    return ok;
}

static bool add_suites(selection *r, tl_error *err) {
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
        bool ok = suite_load(&o->pool, o->suites.items[i], r->settings->seed, &loaded, err);
        ok = ok && add_selected(r, &loaded, err);
        suite_free(&loaded);
        if (!ok)
            return false;
    }
    return !o->model || add_model(r, err);
}

/* The cases that --set describes, for a user's kernel or, with NULL, for --op. */
static bool add_described(selection *r, const op_spec *op, const kernel *k, tl_error *err) {
    if (k && r->op && r->op != op)
        return error_set(err, "%s is a kernel for %s, not for %s", k->name, op->name, r->op->name);
    unsigned dtypes = r->dtypes;
    if (!cli_choose_dtypes(r->o, op, k, &dtypes, err))
        return false;
    for (; dtypes; dtypes &= dtypes - 1) {
        dtype type = (dtype)__builtin_ctz(dtypes);
        test_case c;
        if (!op_parse_dtype(op, DTYPES[type].name, &type, err) ||
            !cli_single_case(r->o, op, k, type, r->settings->seed, &c, err) || !add_case(r, c, err))
            return false;
    }
    return true;
}

static bool choose_cases(selection *r, tl_error *err) {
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

bool selection_is_given(const options *o) {
    return o->operands.count || o->suites.count || o->op || o->model;
}

bool selection_make(options *o, run_settings *settings, selection *out, tl_error *err) {
    *out = (selection){.o = o, .settings = settings};
    bool ok = (!o->op || (out->op = op_find(o->op, err))) && cli_dtypes(o, &out->dtypes, err) &&
              cli_patterns(o, &out->patterns, err) && cli_load_kernels(o, &out->files, err) &&
              choose_cases(out, err);
    settings->named = (named_things){out->files, o->kernels, out->dtypes, out->patterns};
    return ok && cli_check_destinations(o, err);
}

void selection_free(selection *chosen) {
    free(chosen->files.items);
    free(chosen->cases.items);
}
