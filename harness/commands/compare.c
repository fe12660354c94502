#include "harness/commands/compare.h"

#include "harness/commands/stored_run.h"

#include <inttypes.h>

/* What a shard lacks would count as new, and pass at any speed. */
static bool check_base_covers(const compare_request *request, const stored_run *base,
                              const stored_run *newer, tl_error *err) {
    return !base->shard || request->gate.allow_missing ||
           (base->shard == newer->shard && base->shard_count == newer->shard_count) ||
           error_set(err,
                     "%s has no baseline for some of %s; merge its shards, or give --allow-missing",
                     request->base, request->newer);
}

static const stored_run *load_whole(arena *pool, const common_request *common, const char *name,
                                    tl_error *err) {
    const stored_run *run = stored_run_load(pool, request_database(common), name, err);
    if (run && run->shard)
        request_warn(common,
                     "warning: %s is only shard %" PRId64 " of %" PRId64
                     "; `tlbench merge` joins them all",
                     name, run->shard, run->shard_count);
    return run && (run_is_whole(run, err) || error_prefix(err, "%s", name)) ? run : NULL;
}

static void refuse_unfinished(const char *name, const stored_run *run, command_outcome *out) {
    string_list problems = run_note_texts(&out->pool, run, NOTE_PROBLEM);
    tl_error err;
    error_set(&err, "the run %s did not finish, so it cannot be compared", name);
    outcome_fail(out, EXIT_NOT_RUN, &err);
    FOR_EACH (problem, problems)
        ARRAY_PUSH(&out->error_details, problem);
}

static void gate(const compare_request *request, const stored_run *base, const stored_run *newer,
                 const comparison_rules *rules, command_outcome *out) {
    tl_error err;
    if (!run_finished(base)) {
        refuse_unfinished(request->base, base, out);
    } else if (!run_finished(newer)) {
        refuse_unfinished(request->newer, newer, out);
    } else if (base->kind == RUN_KIND_TUNE || newer->kind == RUN_KIND_TUNE) {
        error_set(&err,
                  "%s is a run of tune, which has many candidates for each case; compare two "
                  "runs of `run`, one of them with --untuned",
                  base->kind == RUN_KIND_TUNE ? request->base : request->newer);
        outcome_fail(out, EXIT_USAGE, &err);
    } else if (!check_base_covers(request, base, newer, &err)) {
        outcome_fail(out, EXIT_NOT_RUN, &err);
    } else if (!(out->compared = comparison_make(&out->pool, base, newer, rules, &err))) {
        outcome_fail(out, err.kind == ERROR_UNAVAILABLE ? EXIT_NOT_RUN : EXIT_USAGE, &err);
    } else {
        out->kind = OUTCOME_COMPARISON;
        out->exit_code = comparison_exit_code(out->compared);
    }
}

command_outcome command_compare(const compare_request *request) {
    command_outcome out = outcome_new(&request->common);
    comparison_rules rules = {.allow_missing = request->gate.allow_missing,
                              .allow_different = request->allow_different,
                              .counts = request->gate.counts};
    const stored_run *base = NULL, *newer = NULL;
    tl_error err;
    destinations_add_input(&out.pool, &out.places, request->base);
    destinations_add_input(&out.pool, &out.places, request->newer);
    if (((request->base && request->newer) ||
         error_set(&err, "compare takes two runs: BASE NEW")) &&
        destinations_check(&out.places, &err) &&
        request_threshold(&request->gate, &rules.threshold, &err) &&
        (base = load_whole(&out.pool, &request->common, request->base, &err)) &&
        (newer = load_whole(&out.pool, &request->common, request->newer, &err)))
        gate(request, base, newer, &rules, &out);
    else
        outcome_fail(&out, EXIT_USAGE, &err);

    return out;
}
