#include "harness/commands/outcome.h"

#include "base/replace.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

command_outcome outcome_new(const common_request *common) {
    return (command_outcome){
        .exit_code = EXIT_PASSED,
        .places = {.database = request_database(common), .output = common->output}};
}

bool outcome_fail(command_outcome *outcome, int exit_code, const tl_error *err) {
    if (outcome->has_error)
        ARRAY_PUSH(&outcome->error_details, arena_string(&outcome->pool, err->message));
    else
        outcome->error = *err;
    outcome->has_error = true;
    outcome->exit_code = exit_code;
    return false;
}

bool outcome_save(const command_outcome *outcome, const text *contents, tl_error *err) {
    const char *path = outcome->places.output;
    if (!path)
        return error_set(err, "the request names no file for its output");
    /* A reader that has seen enough, such as head, is no fault. */
    return destinations_check(&outcome->places, err) &&
           (replace_finish(path, contents->data, contents->length) || errno == EPIPE ||
            error_set(err, "cannot write %s: %s", path, strerror(errno)));
}

void outcome_free(command_outcome *outcome) {
    free(outcome->error_details.items);
    free(outcome->places.inputs.items);
    arena_free(&outcome->pool);
    *outcome = (command_outcome){0};
}
