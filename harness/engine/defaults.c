#include "harness/engine/defaults.h"

/* The inputs at hand are the winner's, and a `fill` may depend on what was tuned. */
static bool defaults_take_case(const trial *t) {
    const kernel *written = t->r.k->origin;
    input_pins own, winners;
    tl_error ignored;
    if (!kernel_admits(written, t->r.c, &t->on->info, &ignored) ||
        !kernel_pins(written, t->r.c, &own, &ignored) ||
        !kernel_pins(t->r.k, t->r.c, &winners, &ignored))
        return false;
    bool same = true;
    FOR_EACH_TENSOR (i, t->r.c->op->inputs)
        same &= own.values[i] == winners.values[i];
    return same;
}

bool trial_fails_with_defaults(trial *t) {
    const kernel *winner = t->r.k;
    if (!winner->tuned_from || !winner->origin)
        return false;
    trial written = trial_new(t->settings, runner_of_device(t->on), t->w, t->r.c, winner->origin);
    if (defaults_take_case(t))
        trial_check(&written);
    if (!status_is_failure(written.r.status) && winner->fault_of_origin) {
        trial_free(&written);
        written = trial_new(t->settings, runner_of_device(t->on), t->w, t->r.c, winner->origin);
        result_set(&written.r, STATUS_FAIL, CAUSE_DEFAULTS, "when it was tuned: %s",
                   winner->fault_of_origin);
    }
    bool is_wrong = status_is_failure(written.r.status);
    if (!is_wrong && written.r.cause.kind != CAUSE_MEMORY) {
        trial_free(&written);
        return false;
    }
    if (is_wrong)
        result_warn(&written.r,
                    "the file's own defaults are wrong, so the settings that tune stored "
                    "are not used; `tlbench tune FILE --defines` shows them");
    written.r.position = t->r.position;
    trial_free(t);
    *t = written;
    return true;
}
