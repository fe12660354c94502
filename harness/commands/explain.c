#include "harness/commands/explain.h"

#include "harness/commands/explain_sources.h"
#include "harness/commands/selection.h"
#include "harness/engine/target_builds.h"
#include "harness/engine/trial_count.h"
#include "harness/store/stored_result.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const explain_request *request;
    arena *pool;
    execution e;
    selection chosen;
    const kernel *k;
    test_case c;
    workload w;
    explanation *found;
} explaining;

/* Choosing the kernel and the case */

static bool check_request(const explain_request *request, tl_error *err) {
    unsigned dtypes = request->cases.dtypes;
    if (request->kernels.files.count != 1)
        return error_set(err, "explain takes one kernel's file; see `tlbench explain --help`");
    if (dtypes & (dtypes - 1))
        return error_set(err, "explain takes one case, so give one dtype");
    return !request->device || request->profiles || error_set(err, "--device needs --ncu");
}

static bool select_cases(explaining *x, const kernel_request *kernels, tl_error *err) {
    const selection_request what = {.kernels = *kernels, .cases = x->request->cases};
    selection_free(&x->chosen);
    x->e.named.count = 0;
    selection_add_inputs(x->pool, &what, &x->e.out->places);
    if (!selection_make(&x->e, &what, &x->chosen, err))
        return false;
    x->k = x->e.named.items[0];
    return x->e.named.count == 1 ||
           error_set(err, "%s has %zu kernels; name one, such as %s", kernels->files.items[0],
                     x->e.named.count, x->k->name);
}

/* Triton compiles for the card that an override names. */
static bool select_for_card(explaining *x, tl_error *err) {
    kernel_request kernels = x->request->kernels;
    const card *named = x->found->card;
    if (!select_cases(x, &kernels, err))
        return false;
    if (!named || !x->k->source.imports_triton || !string_starts_with(named->arch, "sm_"))
        return true;
    kernels.overrides = (string_list){0};
    FOR_EACH (word, x->request->kernels.overrides)
        ARENA_PUSH(x->pool, &kernels.overrides, word);
    ARENA_PUSH(x->pool, &kernels.overrides, arena_format(x->pool, TRITON_ARCH "=%s", named->arch));
    return select_cases(x, &kernels, err);
}

/* Of a header's several dtypes, the op's own or else the first. */
static bool choose_case(explaining *x, tl_error *err) {
    const case_list *cases = &x->chosen.cases;
    size_t count = 0;
    if (!cases->count)
        return error_set(err, "there is no case to explain");
    dtype type = cases->items[0].dtype;
    FOR_EACH (c, *cases)
        type = c.dtype == c.op->default_dtype ? c.dtype : type;
    FOR_EACH (c, *cases)
        if (c.dtype == type && !count++)
            x->c = c;
    return count == 1 || error_set(err, "explain takes one case, and these flags give %zu", count);
}

static bool prepare(explaining *x, tl_error *err) {
    const explain_request *request = x->request;
    const execution_request how = {.where.devices = {.items = (const char **)&request->device,
                                                     .count = request->device != NULL},
                                   .timeout_s = request->timeout_s};
    return check_request(request, err) &&
           (!request->card || (x->found->card = card_find(request->card, err))) &&
           execution_configure(&x->e, &how, &(times_request){.skipped = true}, request->cases.seed,
                               err) &&
           select_for_card(x, err) && choose_case(x, err);
}

/* Makes the trial, or says why the kernel does not take the case there. An error of any other kind
 * than ERROR_UNSUPPORTED is the header's. */
static bool begin_trial(explaining *x, runner *on, trial *out, tl_error *err) {
    plan p = plan_new(&x->e.settings);
    bool ok = plan_add(&p, &x->c, x->k, on, err);
    const plan_item *item = ok ? p.items.items[0] : NULL;
    if (item && item->tasks.items[0].skip)
        ok = error_set_kind(err, ERROR_UNSUPPORTED, "%s does not take this case: %s", x->k->name,
                            item->tasks.items[0].skip);
    if (item && ok) {
        x->c = item->c;
        workload_select(&x->w, &x->c, &item->pins);
        *out = trial_new(&x->e.settings, on, &x->w, &x->c, x->k);
    }
    plan_free(&p);
    return ok;
}

static stored_result *row_of(explaining *x, const trial *t) {
    stored_result *row = stored_result_of(x->pool, &t->r);
    row->counts = stored_counts_of(x->pool, &t->r, false);
    row->device = arena_string(x->pool, t->on->id);
    return row;
}

/* On the simulator */

static bool is_for_card(const kernel *k, const card *c) {
    bool is_nvidia = string_starts_with(c->arch, "sm_");
    switch (k->source.language) {
    case LANGUAGE_HIP: return !is_nvidia;
    case LANGUAGE_CUDA:
    case LANGUAGE_PTX:
    case LANGUAGE_PYTHON: return is_nvidia;
    default: return true;
    }
}

/* The simulator's own builds are for the default card, and only some of them have these figures. */
static void compile_for_card(explaining *x) {
    explanation *found = x->found;
    counted_launch_list launches = found->row->counts->launches;
    function_info *infos = arena_alloc(x->pool, MAX_STAGES, sizeof(*infos));
    tl_error why;
    if (x->k->source.imports_triton || !launches.count)
        return;
    bool is_known = target_compile_case(found->card->arch, x->k, &x->c, infos, &why) &&
                    (launches.count == x->k->stage_count ||
                     error_set(&why, "not all of its stages were launched"));
    for (size_t i = 0; i < launches.count; i++) {
        launches.items[i].registers = is_known ? (natural)infos[i].registers : NO_NUMBER;
        launches.items[i].spill_bytes = is_known ? (natural)infos[i].spill_bytes : NO_NUMBER;
    }
    found->why_no_figures = is_known ? NULL : arena_string(x->pool, why.message);
}

static bool count_for_card(explaining *x, const card *c, tl_error *err) {
    runner *on = runner_new("sim", c->lanes > CARDS[0].lanes, (open_options){0}, NULL);
    trial t;
    bool ok = runner_open(on, err);
    on->info.compute_units = c->units; /* by which a header may size its grid */
    ok = ok &&
         (kernel_runs_on(x->k, &on->info) ||
          error_set_kind(err, ERROR_UNSUPPORTED,
                         "the simulator does not run %s with subgroups of %d; `tlbench "
                         "doctor` says if it lacks a compiler",
                         x->k->name, (int)c->lanes)) &&
         begin_trial(x, on, &t, err);
    if (ok) {
        x->found->card = c;
        x->found->is_sampled = trial_count_alone(&t);
        x->found->row = row_of(x, &t);
        trial_free(&t);
    }
    runner_free(on);
    return ok;
}

/* Without a named card, the first of each size of subgroup is tried. */
static bool count(explaining *x, tl_error *err) {
    const card *named = x->found->card;
    int64_t tried = 0;
    if (named && !is_for_card(x->k, named))
        return error_set(err, "%s is in %s, which is not for the %s", x->k->name,
                         LANGUAGES[x->k->source.language].name, named->name);
    if (named)
        return count_for_card(x, named, err);
    for (const card *c = CARDS; c->name; c++) {
        tl_error later;
        if (tried & c->lanes || !is_for_card(x->k, c))
            continue;
        if (count_for_card(x, c, tried ? &later : err))
            return true;
        tried |= c->lanes;
    }
    return false;
}

static bool judge_count(explaining *x, tl_error *err) {
    explanation *found = x->found;
    if (!found->row->counts && found->row->cause.kind == CAUSE_BUDGET)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "this case is beyond the simulator's budget, even as a sample of its "
                              "groups; make it smaller with --set, or raise --timeout");
    if (!found->row->counts)
        return result_failed(found->row) ||
               error_set_kind(err, ERROR_UNSUPPORTED, "%s", found->row->reason);
    for (int i = 0; i < x->c.op->tensor_count; i++)
        found->has_f64_tensors |= x->c.tensors[i].dtype == DTYPE_F64;
    compile_for_card(x);
    explain_read_sources(x->pool, x->k, found);
    explanation_analyse(x->pool, found);
    return true;
}

/* On a card */

static bool profile_in(explaining *x, const backend *api, runner *on, tl_error *err) {
    trial t;
    if (!runner_open(on, err) ||
        !(kernel_runs_on(x->k, &on->info) ||
          error_set(err, "%s does not run on %s", x->k->name, on->id)) ||
        !begin_trial(x, on, &t, err))
        return false;
    trial_profile(&t);
    const char *output = text_string(&t.on->worker.output);
    const command_listener *listener = &x->request->common.listener;
    if (x->request->common.verbose && listener->detail)
        listener->detail(listener->context, output);
    stored_result *row = row_of(x, &t), **kept = &x->found->row;
    bool ok = api->profiler->read(x->pool, output, &x->found->profiled, err);
    if (!ok && !strstr(output, "==ERROR==") && !result_passed(row))
        error_set(err, "%s", row->reason);
    if (ok && (!*kept || (result_failed(row) && !result_failed(*kept)))) {
        row->counts = *kept ? (*kept)->counts : NULL;
        *kept = row;
    }
    x->found->profiled_device = ok ? arena_string(x->pool, on->info.name) : NULL;
    trial_free(&t);
    return ok;
}

static bool profile(explaining *x, tl_error *err) {
    const char *id = x->e.choice.devices.count ? x->e.choice.devices.items[0] : NULL;
    for (const backend *const *api = BACKENDS; *api; api++) {
        sanitizer_tool tool;
        if (!(*api)->profiler || (id && !device_choice_names(&x->e.choice, (*api)->name)))
            continue;
        if (!(*api)->profiler->find(x->pool, &tool, err))
            return false;
        runner *on = runner_new((*api)->name, id ? (int)strtol(strchr(id, ':') + 1, NULL, 10) : 0,
                                (open_options){0}, &tool);
        bool ok = profile_in(x, *api, on, err);
        runner_free(on);
        return ok;
    }
    return error_set(err, "%s is no device of CUDA", id);
}

static void explain(explaining *x) {
    command_outcome *out = x->e.out;
    explanation *found = x->found;
    tl_error err;
    if (!count(x, &err) || !judge_count(x, &err)) {
        found->row = NULL;
        if (err.kind == ERROR_UNSUPPORTED && x->request->profiles)
            request_warn(&x->request->common, "note: there are no counts: %s", err.message);
        else
            outcome_fail(out, error_is_skip(&err) ? EXIT_NOT_RUN : EXIT_USAGE, &err);
    }
    /* A launch that the simulator had to stop might harm a card's other users. */
    bool is_broken = found->row && !found->row->counts;
    if (x->request->profiles && !out->has_error && !is_broken && !profile(x, &err)) {
        error_prefix(&err, "--ncu");
        outcome_fail(out, EXIT_NOT_RUN, &err);
    }
    if (!found->row)
        return;
    out->kind = OUTCOME_EXPLANATION;
    out->explained = found;
    out->exit_code = verdict_exit_code(
        (objections){.failed = result_failed(found->row), .incomplete = out->has_error});
}

command_outcome command_explain(const explain_request *request) {
    command_outcome out = outcome_new(&request->common);
    explaining x = {.request = request,
                    .pool = &out.pool,
                    .e = execution_new(RUN_KIND_RUN, &request->common, &out),
                    .found = arena_alloc(&out.pool, 1, sizeof(explanation))};
    tl_error err;
    out.places.stores_results = false;
    workload_init(&x.w);
    if (prepare(&x, &err))
        explain(&x);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    workload_free(&x.w);
    execution_free(&x.e);
    selection_free(&x.chosen);
    return out;
}
