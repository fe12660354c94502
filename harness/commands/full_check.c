#include "harness/commands/full_check.h"

#include "base/file.h"
#include "harness/commands/check.h"

#include <inttypes.h>
#include <stdio.h>

static void describe_check(command_outcome *checked, bool is_kept, full_check *v) {
    const stored_run *run = checked->run;
    const stored_result *failure = NULL;
    string_list problems = run_note_texts(&checked->pool, run, NOTE_PROBLEM);
    size_t passed = 0;
    FOR_EACH (row, run->results) {
        passed += result_passed(row);
        failure = !failure && result_failed(row) ? row : failure;
    }
    char where[32] = "";
    if (is_kept)
        snprintf(where, sizeof(where), ", in run %" PRId64, run->id);
    v->passed = checked->exit_code == EXIT_PASSED;
    v->failed = failure != NULL;
    if (v->passed)
        snprintf(v->summary, sizeof(v->summary), "passed the full check: %zu cases%s", passed,
                 where);
    else if (failure)
        snprintf(v->summary, sizeof(v->summary), "failed the full check%s, at %s %s %s: %s", where,
                 failure->dtype, failure->shape, failure->pattern, failure->reason);
    else
        snprintf(v->summary, sizeof(v->summary), "could not finish the full check%s: %s", where,
                 problems.count ? problems.items[0] : "it was stopped");
}

full_check full_check_make(full_check_list *known, const run_settings *settings,
                           const kernel *variant, dtype type, runner *on, bool is_kept) {
    full_check v = {.variant = variant->hash, .on = on, .type = type};
    FOR_EACH (earlier, *known)
        if (digest_equal(earlier.variant, v.variant) && earlier.on == on && earlier.type == type)
            return earlier;
    arena pool = {0};
    tl_error err;
    run_settings like = *settings;
    const char *scratch = is_kept ? NULL : folder_create_temporary(&pool, &err);
    like.database = scratch ? path_join(&pool, scratch, "check.db") : like.database;
    runner_stop_all(on); /* the check's own worker may need the memory */
    command_outcome checked = {0};
    if (is_kept || scratch)
        checked = check_variant(&like, variant, v.type, on->id);
    else
        outcome_fail(&checked, EXIT_NOT_RUN, &err);
    if (scratch)
        folder_remove(scratch);
    if (checked.has_error)
        snprintf(v.summary, sizeof(v.summary), "could not be checked: %s", checked.error.message);
    else
        describe_check(&checked, is_kept, &v);
    outcome_free(&checked);
    arena_free(&pool);
    ARRAY_PUSH(known, v);
    return v;
}
