#include "harness/engine/simulated_loops.h"

#include "harness/cases/repair.h"

enum {
    FEW_STEPS = 4 << 20,
    LEAST_PATIENCE = 1 << 25,
    MOST_PATIENCE = 1 << 30,
    SUSPECT_EXCESS = 4,  /* over the steps that similar cases explain */
    ENDLESS_EXCESS = 64, /* likewise */
    STEPS_A_PASS = 256,  /* of a loop in which one thread does all the work */
    TINY_WORK = 4096,
    MOST_HALVINGS = 6,
    MOST_SUSPECTS = 3,
};

static trial simulate(session *s, const kernel *k, runner *on, const test_case *c, uint64_t steps) {
    input_pins pins = {0};
    tl_error ignored; /* preparing the trial meets the same error */
    trial t = trial_new(s->settings, on, s->w, c, k);
    t.simulation.allowance = (step_allowance){.most_steps = steps, .is_shallow = true};
    kernel_pins(k, c, &pins, &ignored);
    workload_select(s->w, c, &pins);
    trial_check(&t);
    return t;
}

static runner *find_simulator(const session *s, const kernel *k, const test_case *c) {
    tl_error ignored;
    FOR_EACH (on, s->devices->runners)
        if (on->info.is_simulated && kernel_runs_on(k, &on->info) &&
            kernel_admits(k, c, &on->info, &ignored))
            return on;
    return NULL;
}

static const judged_case *find_judged(const kernel_record *history, const test_case *c) {
    const judged_case *all = history->judged.items;
    for (const judged_case *one = all; one < all + history->judged.count; one++)
        if (digest_equal(case_digest(one->c), case_digest(c)))
            return one;
    return NULL;
}

static loop_verdict verdict_of(result_status status, const result_cause *cause) {
    if (status == STATUS_TIMEOUT)
        return LOOPS_ENDLESS;
    bool has_ended = status == STATUS_PASS || status == STATUS_FAIL;
    return has_ended && !cause->place ? LOOPS_END : LOOPS_UNDECIDED; /* a hazard ends it early */
}

loop_verdict session_simulate_capped(session *s, const kernel *k, const test_case *c,
                                     bool is_suspect) {
    runner *on = find_simulator(s, k, c);
    if (!on)
        return LOOPS_UNDECIDED;
    const judged_case *known = find_judged(session_record_of(s, k, on), c);
    if (known)
        return verdict_of(known->status, &known->cause);
    test_case *kept = arena_alloc(&s->reasons, 1, sizeof(*kept));
    *kept = *c;
    trial t = simulate(s, k, on, kept, is_suspect ? MOST_PATIENCE : FEW_STEPS);
    loop_verdict verdict = verdict_of(t.r.status, &t.r.cause);
    if (t.r.status != STATUS_SKIP && t.r.status != STATUS_BUILD_ERROR) {
        t.r.position = session_take_position(s);
        session_record(s, &t);
    }
    trial_free(&t);
    return verdict;
}

/* The most steps that `c` can take if they grow with the square of each size. */
static double scale_up(const case_effort *known, const test_case *c) {
    double steps = (double)known->steps;
    if (known->was_cut_short || known->c->dtype != c->dtype ||
        case_changed_options(known->c) != case_changed_options(c))
        return INFINITY;
    for (unsigned left = c->op->sizes | case_changed_options(c); left; left &= left - 1) {
        int i = __builtin_ctz(left);
        double own = number_value(c->params[i]), other = number_value(known->c->params[i]);
        if (c->op->sizes & PARAM_BIT(i))
            steps *= pow(MAX(own / MAX(other, 1), 1), 2);
        else if (own != other)
            return INFINITY;
    }
    return steps;
}

static double steps_explained(const kernel_record *history, const test_case *c) {
    double steps = INFINITY;
    FOR_EACH (known, history->efforts)
        steps = MIN(steps, scale_up(&known, c));
    return steps;
}

/* Where the run has no similar case, as when the user has set every size. */
static double explain_by_halving(session *s, const kernel_record *history, const test_case *c) {
    repairer repair = repairer_new(history->k, &history->on->info, c->op->sizes);
    test_case smaller = *c;
    double steps = INFINITY;
    for (int i = 0; i < MOST_HALVINGS && isinf(steps); i++) {
        repair_cost(&repair, &smaller, 0, case_cost(&smaller) * 0.75);
        trial t = simulate(s, history->k, history->on, &smaller, FEW_STEPS);
        if (t.r.status == STATUS_PASS)
            steps = scale_up(&(case_effort){.c = &smaller, .steps = t.simulation.first_steps}, c);
        trial_free(&t);
    }
    repairer_free(&repair);
    return steps;
}

/* True if the kernel can no longer pass. */
static bool revisit(session *s, kernel_record *history, const case_effort *cut, double explained) {
    double patience = MAX(MAX(LEAST_PATIENCE, ENDLESS_EXCESS * explained),
                          STEPS_A_PASS * steps_if_serial(cut->c));
    uint64_t steps = (uint64_t)MIN(patience, MOST_PATIENCE);
    trial t = simulate(s, history->k, history->on, cut->c, steps);
    bool is_cut = t.simulation.was_cut_short && t.r.status == STATUS_SKIP;
    if (is_cut && patience <= MOST_PATIENCE)
        trial_fail_as_endless(&t, steps);
    bool fails = status_is_failure(t.r.status);
    if (fails) {
        session_set_reproduce(s, &t);
        session_fail_skip(s, history, cut->id, &t.r, cut->c);
    } else if (is_cut) {
        text shape = {0};
        case_format_params(cut->c, ",", &shape);
        session_note(s, NOTE_PROBLEM, history->k, NULL,
                     "%s leaps to more than %.2g steps on %s at %s: either a loop is endless, or "
                     "one thread takes on all the work there",
                     history->k->name, (double)steps, history->on->id, text_string(&shape));
        text_free(&shape);
    }
    trial_free(&t);
    return fails || is_cut;
}

static bool has_ended_case(const kernel_record *history) {
    FOR_EACH (known, history->efforts)
        if (!known.was_cut_short)
            return true;
    return false;
}

/* The cheapest that costs more than `above`. Its steps that are `explained` may be unknown. */
static const case_effort *find_suspect(const kernel_record *history, double above,
                                       double *explained) {
    const case_effort *all = history->efforts.items, *cheapest = NULL;
    bool has_measure = has_ended_case(history);
    for (const case_effort *one = all; one < all + history->efforts.count; one++) {
        if (!one->was_cut_short || case_cost(one->c) <= above ||
            (cheapest && case_cost(one->c) >= case_cost(cheapest->c)))
            continue;
        double steps = steps_explained(history, one->c);
        if (!has_measure || SUSPECT_EXCESS * steps < (double)one->steps)
            cheapest = one, *explained = steps;
    }
    return cheapest;
}

void session_revisit_cut_cases(session *s, kernel_record *history) {
    double explained = 0, above = -1;
    for (int i = 0; i < MOST_SUSPECTS && !history->timeouts && !session_should_stop(s); i++) {
        const case_effort *cut = find_suspect(history, above, &explained);
        if (!cut)
            return;
        bool has_measure = !isinf(explained);
        if (!has_measure)
            explained = explain_by_halving(s, history, cut->c);
        /* Where not even the least cases end, the case's own work is the only measure. */
        if (isinf(explained) && steps_if_serial(cut->c) <= TINY_WORK)
            explained = 0;
        if ((SUSPECT_EXCESS * explained < (double)cut->steps &&
             revisit(s, history, cut, explained)) ||
            !has_measure)
            return;
        above = case_cost(cut->c);
    }
}
