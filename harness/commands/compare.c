#include "harness/commands/compare.h"

#include "harness/commands/stored_run.h"
#include "harness/report/comparison.h"
#include "harness/report/summary.h"
#include "harness/store/run_document.h"

static bool finished(const json_t *document) {
    return json_run_finished(json_object_get(document, "run"));
}

static bool is_tuning(const json_t *document) {
    return string_equal(json_get_text(json_object_get(document, "run"), "kind"), "tune");
}

static json_int_t of_run(const json_t *document, const char *key) {
    return json_get_integer(json_object_get(document, "run"), key);
}

/* What a shard lacks would count as new, and pass at any speed. */
static bool check_base_covers(const compare_request *request, const json_t *base,
                              const json_t *newer, tl_error *err) {
    return !of_run(base, "shard") || request->gate.allow_missing ||
           (of_run(base, "shard") == of_run(newer, "shard") &&
            of_run(base, "shard_count") == of_run(newer, "shard_count")) ||
           error_set(err,
                     "%s has no baseline for some of %s; merge its shards, or give --allow-missing",
                     request->base, request->newer);
}

static json_t *load_whole(const common_request *common, const char *name, tl_error *err) {
    json_t *document = stored_run_load(request_database(common), name, err);
    if (of_run(document, "shard"))
        request_warn(common,
                     "warning: %s is only shard %lld of %lld; `tlbench merge` joins them all", name,
                     of_run(document, "shard"), of_run(document, "shard_count"));
    if (!document || run_document_is_whole(document, err) || error_prefix(err, "%s", name))
        return document;
    json_decref(document);
    return NULL;
}

static void refuse_unfinished(const char *name, const json_t *document, command_outcome *out) {
    json_t *problems = summary_notes(json_object_get(document, "run"), "problem");
    tl_error err;
    error_set(&err, "the run %s did not finish, so it cannot be compared", name);
    outcome_fail(out, EXIT_NOT_RUN, &err);
    for (size_t i = 0; i < json_array_size(problems); i++)
        ARRAY_PUSH(&out->error_details,
                   arena_string(&out->pool, json_string_value(json_array_get(problems, i))));
    json_decref(problems);
}

static void gate(const compare_request *request, const json_t *base, const json_t *newer,
                 const comparison_rules *rules, command_outcome *out) {
    tl_error err;
    if (!finished(base)) {
        refuse_unfinished(request->base, base, out);
    } else if (!finished(newer)) {
        refuse_unfinished(request->newer, newer, out);
    } else if (is_tuning(base) || is_tuning(newer)) {
        error_set(&err,
                  "%s is a run of tune, which has many candidates for each case; compare two "
                  "runs of `run`, one of them with --untuned",
                  is_tuning(base) ? request->base : request->newer);
        outcome_fail(out, EXIT_USAGE, &err);
    } else if (!check_base_covers(request, base, newer, &err)) {
        outcome_fail(out, EXIT_NOT_RUN, &err);
    } else if (!(out->comparison = comparison_make(base, newer, rules, &err))) {
        outcome_fail(out, err.kind == ERROR_UNAVAILABLE ? EXIT_NOT_RUN : EXIT_USAGE, &err);
    } else {
        out->kind = OUTCOME_COMPARISON;
        out->exit_code = comparison_exit_code(out->comparison);
    }
}

command_outcome command_compare(const compare_request *request) {
    command_outcome out = outcome_new(&request->common);
    comparison_rules rules = {.allow_missing = request->gate.allow_missing,
                              .allow_different = request->allow_different};
    json_t *base = NULL, *newer = NULL;
    tl_error err;
    destinations_add_input(&out.pool, &out.places, request->base);
    destinations_add_input(&out.pool, &out.places, request->newer);
    if (((request->base && request->newer) ||
         error_set(&err, "compare takes two runs: BASE NEW")) &&
        destinations_check(&out.places, &err) &&
        request_threshold(&request->gate, &rules.threshold, &err) &&
        (base = load_whole(&request->common, request->base, &err)) &&
        (newer = load_whole(&request->common, request->newer, &err)))
        gate(request, base, newer, &rules, &out);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    json_decref(base);
    json_decref(newer);
    return out;
}
