#include "harness/engine/sampling.h"

#include "base/clock.h"
#include "base/stats.h"
#include "harness/analysis/ratio.h"
#include "harness/judge/roofline.h"
#include "harness/worker/card_lock.h"

enum { LEAST_SAMPLES = 5, LEAST_SLOW_SAMPLES = 3, ENOUGH_SAMPLES = 10 };
enum { CALL_SECONDS = 600, MOST_LAUNCHES_A_CALL = 1000 };
/* The budget is for warm-up and sampling together. Renewing the data takes as long again. */
static const double BUDGET_NS = 25e6, VARIED_BUDGET_NS = 50e6, SLOW_NS = 20e6, TIGHT = 0.002;
/* On a busy CPU, waiting uses up that budget, just where the few samples scatter most. */
enum { BUSY_SAMPLES = 25 };
static const double BUSY_BUDGET_NS = 750e6;

static bool ask(contender *one, message_type type, tl_error *err) {
    runner *on = one->t->on;
    timing *so_far = &one->report.so_far;
    if (on->info.on_cpu)
        runner_pause_others(on);
    double asked_ns = clock_ns();
    if (!runner_call(on, type, &one->request, sizeof(one->request),
                     CALL_SECONDS + MOST_LAUNCHES_A_CALL * one->request.timeout_s, &one->report,
                     sizeof(one->report), err))
        return false;
    /* Both processes read the same clock of the system. */
    const double *read_ns = one->report.clock_ns;
    one->clock_is_off |=
        !(asked_ns <= read_ns[0] && read_ns[0] <= read_ns[1] && read_ns[1] <= clock_ns());
    /* A wild kernel may have run in the worker. */
    so_far->count = MIN(MAX(so_far->count, 1), MOST_SAMPLES);
    so_far->throttle[sizeof(so_far->throttle) - 1] = '\0';
    return true;
}

static bool is_tight(const timing *t) {
    if (t->count < ENOUGH_SAMPLES)
        return false;
    sample_summary summary = stats_summarise(t->samples, t->count);
    return summary.high - summary.low <= 2 * TIGHT * summary.median;
}

static bool wants_more(const contender *all, int count, int taken, double sampled_ns) {
    bool slow = sampled_ns > SLOW_NS * taken * count, tight = true;
    double hopeless_ns = all[0].t->hopeless_ns, spent_ns = 0;
    if (taken == 1 && hopeless_ns > 0 && all[0].report.so_far.samples[0] > hopeless_ns)
        return false;
    if (taken < (slow ? LEAST_SLOW_SAMPLES : LEAST_SAMPLES))
        return true;
    if (!all[0].t->r.k->builtin && all[0].report.so_far.waited > BUSY_WAIT &&
        taken < BUSY_SAMPLES && sampled_ns < BUSY_BUDGET_NS * count)
        return true;
    for (int i = 0; i < count; i++) {
        tight &= is_tight(&all[i].report.so_far);
        spent_ns += all[i].report.so_far.spent_ns;
    }
    return !tight && taken < MOST_SAMPLES &&
           spent_ns < (all[0].request.varies ? VARIED_BUDGET_NS : BUDGET_NS) * count;
}

bool sampling_run(contender *all, int count, tl_error *err) {
    card_lock lock = card_lock_take(&all[0].t->on->info, CARD_ALONE);
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = ask(&all[i], REQUEST_START_TIMING, err);
    double began = clock_ns();
    /* The order turns each round, so that no kernel always follows the same one. */
    for (int round = 0; ok && wants_more(all, count, round, clock_ns() - began); round++)
        for (int i = 0; ok && i < count; i++)
            ok = ask(&all[(i + round) % count], REQUEST_SAMPLE, err);
    for (int i = 0; ok && i < count; i++)
        ok = ask(&all[i], REQUEST_END_TIMING, err);
    runner_wake_all(all[0].t->on);
    card_lock_release(lock);
    return ok;
}

static bool ask_afterwards(const contender *one, message_type type, timing_report *out,
                           tl_error *err) {
    contender copy = *one;
    card_lock lock = card_lock_take(&one->t->on->info, CARD_ALONE);
    bool ok = ask(&copy, type, err);
    runner_wake_all(one->t->on);
    card_lock_release(lock);
    *out = copy.report;
    return ok;
}

bool sampling_try_repeats(const contender *one, repeat_times *out, tl_error *err) {
    timing_report report;
    bool ok = ask_afterwards(one, REQUEST_TRY_REPEATS, &report, err);
    *out = report.repeats;
    return ok;
}

double sampling_find_spikes(const contender *one) {
    const trial *t = one->t;
    timing_report report;
    tl_error ignored;
    /* Where a card's queue is not held, the host's delays would look the same. */
    bool can_tell = t->on->opened && (t->on->info.on_cpu || one->report.so_far.held);
    return can_tell && trial_can_remember(t) &&
                   ask_afterwards(one, REQUEST_FIND_SPIKES, &report, &ignored)
               ? report.spikes_ns
               : 0;
}

void contender_charge(const contender *one, double missed_ns, const char *warning) {
    result *r = &one->t->r;
    double measured_ns = stats_summarise(r->time.samples, r->time.count).median;
    if (missed_ns <= 0 || measured_ns <= 0)
        return;
    for (size_t i = 0; i < r->time.count; i++)
        r->time.samples[i] *= 1 + missed_ns / measured_ns;
    r->time.cpu_ns *= 1 + missed_ns / measured_ns;
    roofline_apply(r);
    result_warn(r, "%s", warning);
}
