/* Under a driver's loop cap (backends/shared/glsl/loop_cap.h), an endless loop and a long one end
 * alike. But a long loop grows with its case, so that a slightly smaller case comes near the cap
 * too. An endless one leaps from almost nothing to the cap. Where the simulator is at hand,
 * it has the last word. */
#include "harness/engine/session.h"

#include "harness/cases/repair.h"
#include "harness/engine/simulated_loops.h"

#include <inttypes.h>

enum { MOST_LAUNCHES = 400, FAR_LESS = 8 };

typedef enum {
    LOOPS_SHORT, /* under 1 / FAR_LESS of the cap */
    LOOPS_LONG,
    LOOPS_CAPPED,
    LOOPS_UNKNOWN
} loop_use;

typedef struct {
    session *s;
    kernel_record *history;
    repairer repair;
    test_case smallest; /* that reaches the cap */
    double threads;     /* of its narrowest pass */
    int launches;
    bool saw_short, is_excused;
} descent;

static double fewest_threads(const job *j) {
    double fewest = INFINITY;
    for (const job_stage *stage = j->stages; stage < j->stages + j->stage_count; stage++) {
        double threads = 1;
        for (int d = 0; d < 3; d++)
            threads *= (double)stage->grid[d] * (double)MAX(stage->local[d], 1);
        fewest = MIN(fewest, threads);
    }
    return fewest;
}

static loop_use launch_twice(trial *t) {
    launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
    launch_report report;
    if (!t->watches_loops || !trial_launch(t, &request, &report))
        return LOOPS_UNKNOWN;
    if (report.cut_short)
        return LOOPS_CAPPED;
    request.loops_to_spare = (uint32_t)(t->on->info.loop_cap - t->on->info.loop_cap / FAR_LESS);
    return !trial_launch(t, &request, &report) ? LOOPS_UNKNOWN
           : report.cut_short                  ? LOOPS_LONG
                                               : LOOPS_SHORT;
}

/* True if the case reaches the cap, which makes it the smallest. */
static bool try_case(descent *d, const test_case *c) {
    input_pins pins = {0};
    tl_error ignored; /* preparing the trial meets the same error */
    trial t = trial_new(d->s->settings, d->history->on, d->s->w, c, d->history->k);
    kernel_pins(d->history->k, c, &pins, &ignored);
    workload_select(d->s->w, c, &pins);
    loop_use use = trial_prepare(&t, 0) ? launch_twice(&t) : LOOPS_UNKNOWN;
    if (use == LOOPS_CAPPED) {
        d->smallest = *c;
        d->threads = fewest_threads(&t.setup->job);
    }
    d->saw_short |= use == LOOPS_SHORT;
    d->is_excused |= use == LOOPS_LONG || use == LOOPS_UNKNOWN || ++d->launches > MOST_LAUNCHES;
    trial_free(&t);
    return use == LOOPS_CAPPED;
}

static bool try_size(descent *d, int param, int64_t size) {
    test_case c = d->smallest;
    if (d->is_excused || size < 1)
        return false;
    case_set(&c, param, number_integer(size));
    return repair_case(&d->repair, &c, PARAM_BIT(param)) &&
           case_cost(&c) < case_cost(&d->smallest) && try_case(d, &c);
}

/* Down by powers of two, which keeps the remainders by which kernels choose a path. */
static void descend(descent *d) {
    for (bool progress = true; progress;) {
        progress = false;
        for (unsigned left = d->smallest.op->sizes; left; left &= left - 1)
            for (int64_t step = (int64_t)1 << 40; step; step /= 2)
                progress |= try_size(d, __builtin_ctz(left),
                                     d->smallest.params[__builtin_ctz(left)].integer - step);
    }
}

static void fail(descent *d, const judged_case *capped) {
    session *s = d->s;
    trial t = trial_new(s->settings, d->history->on, s->w, &d->smallest, d->history->k);
    result_set(&t.r, STATUS_TIMEOUT, CAUSE_TIMEOUT,
               "an endless loop: a thread ran until the driver stopped it at %" PRId64
               " iterations, which the work of the case does not explain",
               t.on->info.loop_cap);
    session_set_reproduce(s, &t);
    session_fail_skip(s, d->history, capped->id, &t.r, capped->c);
    trial_free(&t);
}

static void leave_open(const descent *d) {
    text shape = {0};
    case_format_params(&d->smallest, ",", &shape);
    session_note(
        d->s, NOTE_PROBLEM, d->history->k, NULL,
        "%s leaps to the loop cap of %s at %s: either a loop is endless, or one thread takes "
        "on all the work there; a device without a cap can tell",
        d->history->k->name, d->history->on->id, text_string(&shape));
    text_free(&shape);
}

/* True if the kernel can no longer pass. */
static bool examine(session *s, kernel_record *history, const judged_case *capped) {
    const kernel *k = history->k;
    descent d = {
        .s = s, .history = history, .repair = repairer_new(k, &history->on->info, k->op->sizes)};
    double cap = (double)history->on->info.loop_cap;
    bool leaps = try_case(&d, capped->c);
    if (leaps)
        descend(&d);
    repairer_free(&d.repair);
    loop_verdict simulated =
        session_simulate_capped(s, k, leaps ? &d.smallest : capped->c, leaps && !d.is_excused);
    if (!leaps || d.is_excused || simulated == LOOPS_END)
        return false;
    double steps = steps_if_serial(&d.smallest);
    if (simulated == LOOPS_ENDLESS || steps < (d.saw_short ? cap : cap / FAR_LESS))
        fail(&d, capped);
    else if (d.saw_short && steps / d.threads < cap / FAR_LESS)
        leave_open(&d);
    else
        return false;
    return true;
}

static int largest_size(const test_case *c) {
    int largest = -1;
    for (unsigned left = c->op->sizes; left; left &= left - 1)
        if (largest < 0 || c->params[__builtin_ctz(left)].integer > c->params[largest].integer)
            largest = __builtin_ctz(left);
    return largest;
}

/* A loop over one size may be long, and that over another endless. */
static const judged_case *cheapest_capped(const kernel_record *history, int size) {
    const judged_case *cheapest = NULL;
    for (size_t i = 0; i < history->skips.count; i++) {
        const judged_case *one = &history->skips.items[i].result;
        if (one->cause.kind == CAUSE_LOOP_CAP && largest_size(one->c) == size &&
            (!cheapest || case_cost(one->c) < case_cost(cheapest->c)))
            cheapest = one;
    }
    return cheapest;
}

void session_find_endless_loops(session *s) {
    for (size_t i = 0; i < s->records.count; i++) {
        kernel_record *history = s->records.items[i];
        session_revisit_cut_cases(s, history);
        bool is_settled = history->timeouts || history->k->builtin || history->on->tool;
        for (int size = -1;
             size < history->k->op->param_count && !is_settled && !session_should_stop(s); size++) {
            const judged_case *capped = cheapest_capped(history, size);
            is_settled = capped && examine(s, history, capped);
        }
    }
}
