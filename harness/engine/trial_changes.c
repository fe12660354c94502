#include "harness/engine/trial_changes.h"

#include "harness/engine/blame.h"

/* One generated case in ONE_IN gets the slight changes, and every case that the user has named. */
enum { MOST_CHANGED = 32, ONE_IN = 4 };
/* A warm-up has as many launches as fit in its time, and gets ten times that for the first few. */
enum { FEW_LAUNCHES = 32, MOST_LAUNCHES = 256, FEW_ELEMENTS = 2048 };
static const double SETTLING_NS = 2e6, LONG_SETTLING_NS = 100e6;

static launch_request changed_request(const trial *t) {
    launch_request request = trial_request(t, SET_CHANGED_INPUTS, POISON_NAN);
    request.keep_scratch = request.keep_outputs = true;
    return request;
}

/* A kernel that is right gives other bits for other inputs, so a reference is only worth its cost
 * where the bits stay, or where `judges` says so. `ignored` tells whether they stayed. */
static bool run_changed(trial *t, int input, bool judges, bool *ignored) {
    launch_request request = changed_request(t);
    launch_report report;
    digest before = trial_output_digest(t);
    bool ran = trial_launch(t, &request, &report);
    *ignored = ran && digest_equal(trial_output_digest(t), before);
    if (ran && ((!*ignored && !judges) || trial_judge(t, &request, &report)))
        return true;
    if (*ignored && t->r.status == STATUS_FAIL)
        blame_ignored_change(t, input);
    else if (status_is_failure(t->r.status))
        blame_failure(t, &request, "on a later launch with a few inputs changed");
    return false;
}

/* That finds a key which leaves out an input, or which samples its ends and its middle. */
static bool redraw_a_part_of_each(trial *t, bool is_small) {
    const test_case *c = t->r.c;
    input_changes changes = {0};
    bool ok = true;
    FOR_EACH_TENSOR (i, ok ? c->op->inputs : 0) {
        int64_t count = c->tensors[i].count, first = count * 19 / 32;
        bool ignored = false, judges = !(c->op->inputs >> (i + 1)) && is_small;
        if (!count)
            continue;
        changes.stretches[i].first = first;
        changes.stretches[i].end = first + MAX(1, MIN(count / 64, MOST_CHANGED));
        workload_change(t->changed, &changes);
        ok = run_changed(t, i, judges, &ignored);
        if (ok && ignored) { /* the op may have no use for those elements */
            changes.stretches[i].first = 0;
            changes.stretches[i].end = count;
            workload_change(t->changed, &changes);
            ok = run_changed(t, i, false, &ignored);
        }
    }
    return ok;
}

static bool gets_slight_changes(const trial *t) {
    const test_case *c = t->r.c;
    return trial_can_remember(t) && slight_changes_fit(c) && t->changed->holds_changes &&
           (c->source != CASE_GENERATED || op_mix(c->seed, (uint64_t)c->elements) % ONE_IN == 0);
}

/* A kernel may take an input for a constant only once it has seen it often enough. */
static bool let_it_settle(trial *t) {
    bool is_long = t->r.c->source != CASE_GENERATED || t->r.c->elements <= FEW_ELEMENTS;
    double allowed_ns = is_long ? LONG_SETTLING_NS : SETTLING_NS;
    launch_request request = changed_request(t);
    launch_report report;
    double fitting = allowed_ns / fmax(t->launch_ns, 1);
    request.repeats = (int64_t)fmax(fmin(FEW_LAUNCHES, 10 * fitting), fmin(MOST_LAUNCHES, fitting));
    return !request.repeats || trial_launch(t, &request, &report);
}

static bool change_each_slightly(trial *t) {
    bool ok = let_it_settle(t), ignored = false;
    FOR_EACH_TENSOR (i, t->r.c->op->inputs)
        for (slight_change change = 0; ok && change < SLIGHT_COUNT; change++)
            ok = !workload_change_slightly(t->changed, i, change) ||
                 run_changed(t, i, false, &ignored);
    return ok;
}

bool trial_change_inputs(trial *t, bool is_small) {
    t->changed = xmalloc(sizeof(*t->changed));
    workload_init(t->changed);
    workload_branch(t->changed, t->w);
    return redraw_a_part_of_each(t, is_small) &&
           (!gets_slight_changes(t) || change_each_slightly(t));
}
