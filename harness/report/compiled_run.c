#include "harness/report/compiled.h"

#include "base/shareable.h"
#include "harness/store/wording.h"

/* In the place of a shape: the function and its macros. */
static const char *describe_build(arena *pool, const compiled_build *b) {
    text out = {0};
    text_append(&out, b->entry ? b->entry : "");
    for (size_t i = 0; i < b->macro_count; i++)
        text_printf(&out, " %s=%s", b->macros[i].name, b->macros[i].value);
    return text_finish(&out, pool);
}

static stored_result *result_of_build(arena *pool, const compiled_build *b) {
    stored_result *row = stored_result_new(pool);
    for (result_field field = 0; field < RESULT_END; field++)
        row->blanks[field] = BLANK_ABSENT;
    row->blanks[RESULT_dtype] = row->blanks[RESULT_shape] = row->blanks[RESULT_reason] =
        row->blanks[RESULT_detail] = BLANK_EMPTY;
    row->op = "compile";
    row->dtype = b->is_build ? DTYPES[b->type].name : "";
    row->shape = shareable_string(pool, describe_build(pool, b));
    row->pattern = PATTERN_NAMES[PATTERN_SIGNED];
    row->kernel = shareable_string(pool, b->k->name);
    row->backend = b->target->backend;
    row->device = b->target->arch;
    row->status = b->status == BUILD_COMPILED ? STATUS_PASS
                  : b->status == BUILD_BROKEN ? STATUS_BUILD_ERROR
                                              : STATUS_SKIP;
    row->reason = shareable_string(pool, b->reason);
    row->detail = shareable_string(pool, b->log);
    return row;
}

stored_run *report_compiled_as_run(arena *pool, const compiled_builds *builds, int exit_code) {
    stored_run *run = stored_run_new(pool);
    run->kind = RUN_KIND_COMPILE;
    run->command = builds->command ? builds->command : "";
    run->exit_code = exit_code;
    for (size_t i = 0; i < builds->count; i++) {
        stored_result *row = result_of_build(pool, &builds->items[i]);
        row->reproduce = run->command;
        row->position = (int64_t)i;
        ARENA_PUSH(pool, &run->results, row);
    }
    wording_classify(pool, run);
    return run;
}
