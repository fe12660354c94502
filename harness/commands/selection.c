#include "harness/commands/selection.h"

#include "harness/commands/answers.h"
#include "harness/commands/described_cases.h"
#include "harness/commands/model_cases.h"
#include "harness/commands/problem_cases.h"
#include "harness/commands/sweep_points.h"
#include "harness/load/op_lookup.h"
#include "harness/load/suite.h"
#include "harness/model/case_files.h"
#include "harness/store/stored_case.h"

#include <stdlib.h>

typedef struct {
    const selection_request *what;
    arena *pool;
    run_settings *settings;
    const kernel_list *files;
    selection *chosen;
    sweep_points points;
} selecting;

bool selection_is_given(const selection_request *what) {
    return what->kernels.files.count || what->kernels.problem.path || what->op ||
           selection_has_suite(what);
}

bool selection_has_suite(const selection_request *what) {
    return what->suites.count || what->model;
}

void selection_add_inputs(arena *pool, const selection_request *what, destinations *places) {
    destinations_add_inputs(pool, places, &what->kernels.files);
    destinations_add_inputs(pool, places, &what->suites);
    destinations_add_input(pool, places, what->op);
    destinations_add_input(pool, places, what->model);
}

static bool add_case(selecting *r, test_case c, tl_error *err) {
    if (r->what->cases.patterns || !selection_has_suite(r->what))
        c.source = CASE_WRITTEN;
    else if (c.source == CASE_GENERATED)
        c.source = CASE_SUPPLIED;
    if (!r->what->cases.patterns)
        ARRAY_PUSH(&r->chosen->cases, c);
    for (unsigned left = r->what->cases.patterns; left; left &= left - 1) {
        c.pattern = (op_pattern)__builtin_ctz(left);
        if (!case_check_files(&c, err))
            return false;
        ARRAY_PUSH(&r->chosen->cases, c);
    }
    return true;
}

static bool has_one_dtype(const op_spec *op) {
    return !(op->dtypes & (op->dtypes - 1));
}

static bool has_wanted_dtype(const selecting *r, const test_case *c) {
    return !r->what->cases.dtypes || r->what->cases.dtypes >> c->dtype & 1;
}

static bool is_selected(const selecting *r, const test_case *c) {
    bool has_file = !r->files->count;
    for (size_t i = 0; i < r->files->count; i++)
        has_file |= r->files->items[i]->op == c->op;
    return has_file && (!r->chosen->op || r->chosen->op == c->op);
}

/* Also of the cases that are not selected, since a total without them would be too small. Two
 * suites, such as those of two models, keep their totals apart, and so do the points of a sweep. */
static void add_parts(selecting *r, const suite *from, const char *name, const char *point) {
    bool is_alone = r->what->suites.count + (r->what->model != NULL) == 1;
    FOR_EACH (counted, from->counts) {
        const test_case *c = &from->cases.items[counted.index];
        if (!has_one_dtype(c->op) && !has_wanted_dtype(r, c))
            continue;
        stored_result *row = stored_result_new(r->pool);
        stored_case_set(r->pool, c, row);
        ARENA_PUSH(r->pool, &r->settings->parts,
                   (stored_part){.total = arena_format(r->pool, "%s%s%s%s%s", counted.total,
                                                       is_alone ? "" : " of ", is_alone ? "" : name,
                                                       *point ? " at " : "", point),
                                 .count = counted.count,
                                 .op = row->op,
                                 .dtype = row->dtype,
                                 .shape = row->shape,
                                 .any_dtype = has_one_dtype(c->op),
                                 .name = row->case_options.name,
                                 .types = row->case_options.types});
    }
}

/* A model's cases are made in the dtypes that were asked for, where their op has a choice. */
static bool add_selected(selecting *r, const suite *from, bool of_model, tl_error *err) {
    for (size_t i = 0; i < from->uncovered.count; i++)
        if (string_list_find(&r->settings->uncovered, from->uncovered.items[i]) < 0)
            ARRAY_PUSH(&r->settings->uncovered, from->uncovered.items[i]);
    FOR_EACH (c, from->cases)
        if (is_selected(r, &c) && (of_model || has_wanted_dtype(r, &c)) && !add_case(r, c, err))
            return false;
    return true;
}

static bool add_model(selecting *r, const sweep_point *point, tl_error *err) {
    text source = {0};
    suite made = {0};
    bool ok = model_cases_write(r->pool, r->what->model, &point->cases, &source, err) &&
              suite_parse(r->pool, source.data, r->what->model, r->settings->seed, &made, err) &&
              add_selected(r, &made, true, err);
    if (ok)
        add_parts(r, &made, r->what->model, point->name);
    suite_free(&made);
    text_free(&source);
    return ok;
}

static bool add_suites(selecting *r, tl_error *err) {
    const selection_request *what = r->what;
    if (what->cases.params.count && !what->model)
        return error_set(err,
                         "--set does not apply to --suite, whose cases have their own parameters");
    if (what->cases.inputs.count)
        return error_set(
            err,
            "--input does not apply to --suite or --model; a suite's case has the key 'inputs'");
    for (size_t i = 0; i < what->suites.count; i++) {
        suite loaded;
        bool ok = suite_load(r->pool, what->suites.items[i], r->settings->seed, &loaded, err);
        ok = ok && add_selected(r, &loaded, false, err);
        if (ok)
            add_parts(r, &loaded, what->suites.items[i], "");
        suite_free(&loaded);
        if (!ok)
            return false;
    }
    FOR_EACH (point, r->points)
        if (what->model && !add_model(r, &point, err))
            return false;
    return true;
}

/* The cases that --set describes, for a user's kernel or, with NULL, for --op. */
static bool add_described(selecting *r, const op_spec *op, const kernel *k, tl_error *err) {
    if (k && r->chosen->op && r->chosen->op != op)
        return error_set(err, "%s is a kernel for %s, not for %s", k->name, op->name,
                         r->chosen->op->name);
    unsigned dtypes = r->what->cases.dtypes;
    if (!described_dtypes(&r->points.items[0].cases, op, k, &dtypes, err))
        return false;
    for (; dtypes; dtypes &= dtypes - 1) {
        dtype type = (dtype)__builtin_ctz(dtypes);
        test_case c;
        if (!op_parse_dtype(op, DTYPES[type].name, &type, err))
            return false;
        FOR_EACH (point, r->points)
            if (!described_case(&point.cases, op, k, type, r->settings->seed, &c, err) ||
                !add_case(r, c, err))
                return sweep_point_blame(&point, err);
    }
    return true;
}

static bool add_problem(selecting *r, tl_error *err) {
    if (r->what->op || selection_has_suite(r->what))
        return error_set(
            err, "--problem has its own op and cases, so it takes no --op, --suite or --model");
    case_list own = {0};
    r->chosen->op = r->files->items[0]->op;
    bool ok = true;
    FOR_EACH (point, r->points)
        ok = ok && (problem_own_cases(r->pool, &point.cases, r->files->items[0], r->settings->seed,
                                      &own, err) ||
                    sweep_point_blame(&point, err));
    for (size_t i = 0; ok && i < own.count; i++)
        ok = add_case(r, own.items[i], err);
    free(own.items);
    return ok;
}

static bool choose_cases(selecting *r, tl_error *err) {
    if (r->what->kernels.problem.path)
        return add_problem(r, err);
    if (selection_has_suite(r->what))
        return add_suites(r, err);
    if (!r->files->count && r->chosen->op && r->chosen->op->own)
        return error_set(err,
                         "%s has no built-in kernels: name a kernel's file; `tlbench new %s --lang "
                         "cuda` starts one",
                         r->chosen->op->name, r->what->op);
    if (!r->files->count)
        return r->chosen->op
                   ? add_described(r, r->chosen->op, NULL, err)
                   : error_set(
                         err,
                         "say what to run: --suite NAME, --model FILE, --op OP or a kernel's file; "
                         "see `tlbench run --help`");
    for (size_t i = 0; i < r->files->count; i++)
        if (!add_described(r, r->files->items[i]->op, r->files->items[i], err))
            return false;
    return true;
}

bool selection_make(execution *e, const selection_request *what, selection *out, tl_error *err) {
    selecting r = {what, &e->out->pool, &e->settings, &e->named, .chosen = out};
    *out = (selection){0};
    bool ok = (!what->op || (out->op = op_find(what->op, err))) &&
              described_check_sets(&what->cases, err) &&
              sweep_points_of(r.pool, &what->cases, &r.points, err) &&
              answers_or_kernels_load(e, &what->kernels, &what->cases, err) &&
              choose_cases(&r, err);
    e->settings.large = what->large;
    e->settings.named = (named_things){
        .kernels = e->named, .dtypes = what->cases.dtypes, .patterns = what->cases.patterns};
    return ok && destinations_check(&e->out->places, err);
}

void selection_free(selection *chosen) {
    free(chosen->cases.items);
}
