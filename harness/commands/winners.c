#include "harness/commands/winners.h"

#include "harness/commands/selection.h"
#include "harness/commands/tune_winners.h"

static bool is_among(const string_list *wanted, const char *name) {
    return !wanted->count || string_list_find(wanted, name) >= 0;
}

static bool is_chosen_case(const selection_request *what, const selection *chosen,
                           const stored_winner *row) {
    bool any_shape =
        !what->cases.params.count && !what->cases.inputs.count && !selection_has_suite(what);
    bool found = false;
    for (const test_case *c = chosen->cases.items; c < chosen->cases.items + chosen->cases.count;
         c++) {
        text shape = {0};
        case_format_params(c, ",", &shape);
        found |= string_equal(DTYPES[c->dtype].name, row->dtype) &&
                 (any_shape || string_equal(text_string(&shape), row->shape));
        text_free(&shape);
    }
    return found;
}

static bool find_winners(const execution *e, const selection_request *what, const selection *chosen,
                         winner_list *found, tl_error *err) {
    const char *database = e->settings.database;
    winners all;
    bool ok = winners_load(&e->out->pool, database, &all, err);
    for (size_t i = 0; ok && i < e->named.count; i++) {
        const kernel *k = e->named.items[i];
        size_t before = found->count;
        FOR_EACH (row, all.latest)
            if (winner_is_for(row, k) && is_among(&e->choice.backends, row->backend) &&
                is_among(&e->choice.devices, row->device) && is_chosen_case(what, chosen, row))
                ARENA_PUSH(all.pool, found, row);
        ok = found->count > before ||
             error_set(err, "%s has no such winner for %s%s", database, k->name,
                       winners_are_stale(&all, k) ? ", which has changed since it was tuned"
                                                  : "; tune it without --defines first");
    }
    return ok;
}

static void give_winners(const execution *e, const selection_request *what,
                         const selection *chosen) {
    winner_list found = {0};
    tl_error err;
    if (!find_winners(e, what, chosen, &found, &err)) {
        outcome_fail(e->out, EXIT_NOT_RUN, &err);
        return;
    }
    FOR_EACH (row, found)
        if (*row->fault_of_defaults) {
            request_warn(e->common, "%s is wrong with its own defaults: %s", row->kernel,
                         row->fault_of_defaults);
            e->out->exit_code = EXIT_FAILED;
        }
    e->out->kind = OUTCOME_WINNERS;
    e->out->winners = found;
}

command_outcome command_winners(const winners_request *request) {
    const selection_request *what = &request->what;
    command_outcome out = outcome_new(&request->common);
    execution e = execution_new(RUN_KIND_TUNE, &request->common, &out);
    selection chosen = {0};
    tl_error err;
    selection_add_inputs(&out.pool, what, &out.places);
    if ((what->kernels.files.count ||
         error_set(&err, "say which kernel to tune; see `tlbench tune --help`")) &&
        execution_configure(&e, &(execution_request){.where = request->where}, &(times_request){0},
                            what->cases.seed, &err) &&
        selection_make(&e, what, &chosen, &err))
        give_winners(&e, what, &chosen);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    execution_free(&e);
    selection_free(&chosen);
    return out;
}
