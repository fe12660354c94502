#include "harness/analysis/verdict.h"

const char *const VERDICT_NAMES[VERDICT_COUNT] = {"PASS",     "FAIL",  "SLOWER",    "INCOMPLETE",
                                                  "COMPILED", "TUNED", "UNDECIDED", "SKIP"};

int verdict_exit_code(objections found) {
    return found.misused      ? EXIT_USAGE
           : found.failed     ? EXIT_FAILED
           : found.slower     ? EXIT_REGRESSION
           : found.incomplete ? EXIT_NOT_RUN
                              : EXIT_PASSED;
}

void objections_add_note(objections *found, note_kind kind) {
    found->slower |= note_effect_of(kind) == NOTE_MAKES_SLOWER;
    found->incomplete |= note_effect_of(kind) == NOTE_MAKES_INCOMPLETE;
}

void objections_add_exit_code(objections *found, natural code) {
    found->failed |= code == EXIT_FAILED;
    found->slower |= code == EXIT_REGRESSION;
    found->incomplete |= code != EXIT_PASSED && code != EXIT_FAILED && code != EXIT_REGRESSION;
}

static bool has_failures(const stored_run *run) {
    FOR_EACH (row, run->results)
        if (result_failed(row))
            return true;
    return run->failed || run->filter.hidden_failures;
}

/* Only tune may pass with failures: those of the candidates that lost. */
int run_exit_code(const stored_run *run) {
    objections found = {.failed = has_failures(run) &&
                                  !(run->kind == RUN_KIND_TUNE && run_finished(run))};
    objections_add_exit_code(&found, run->exit_code);
    return verdict_exit_code(found);
}

bool verdict_is_good(verdict_kind verdict) {
    return verdict == VERDICT_PASS || verdict == VERDICT_COMPILED || verdict == VERDICT_TUNED;
}

verdict_kind run_verdict(const stored_run *run) {
    int code = run_exit_code(run);
    if (code == EXIT_PASSED)
        return run->kind == RUN_KIND_TUNE      ? VERDICT_TUNED
               : run->kind == RUN_KIND_COMPILE ? VERDICT_COMPILED
                                               : VERDICT_PASS;
    if (code == EXIT_FAILED || has_failures(run))
        return VERDICT_FAIL;
    return code == EXIT_REGRESSION ? VERDICT_SLOWER : VERDICT_INCOMPLETE;
}
