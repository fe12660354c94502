#include "harness/engine/forecast.h"

#include "harness/cases/repair.h"
#include "harness/model/case_files.h"

#include <stdlib.h>
#include <string.h>

/* The cost that even a naive kernel gets through in a second on a small card. */
static const double SLOWEST_CARD = 1e9;
/* Shares of the watchdog's time. A forecast scales a time by the cost, which overstates it while
 * the smaller case leaves the card idle, and may understate it once a cache is outgrown. */
static const double SURELY_FITS = 0.25, FITS = 0.75, SURELY_NOT = 4, KEEPS_BUSY = 1.0 / 16;

typedef ARRAY(test_case) ladder;

/* Cases that the header admits, each about half of the last, down to one that is safe. */
static ladder smaller_cases(const trial *t, double safe_cost) {
    const kernel *k = t->r.k;
    repairer repair = repairer_new(k, &t->on->info, k->op->sizes);
    ladder rungs = {0};
    test_case c = *t->r.c;
    memset(c.files, 0, sizeof(c.files));
    for (double last; (last = case_cost(&c)) > safe_cost; ARRAY_PUSH(&rungs, c)) {
        repair_cost(&repair, &c, 0, 0.6 * last);
        if (case_cost(&c) >= last)
            repair_cost(&repair, &c, 0, last / 16); /* which also takes a size from 2 to 1 */
        if (case_cost(&c) >= last)
            break;
    }
    repairer_free(&repair);
    return rungs;
}

static void adopt_failure(trial *t, const trial *smaller) {
    text shape = {0};
    case_format_params(smaller->r.c, ",", &shape);
    result_set(&t->r, smaller->r.status, smaller->r.cause.kind,
               "%s; that was on %s, which ran first because the driver has a watchdog",
               text_string(&smaller->r.reason), text_string(&shape));
    text_append(&t->r.detail, text_string(&smaller->r.detail));
    text_free(&shape);
}

/* The time of a second launch, for a first may compile. NaN if the kernel skips the case. */
static bool time_case(trial *t, workload *w, const test_case *c, double *seconds) {
    input_pins pins = {0};
    launch_report report;
    tl_error ignored; /* binding meets the same error */
    trial smaller = trial_new(t->settings, runner_of_device(t->on), w, c, t->r.k);
    kernel_pins(t->r.k, c, &pins, &ignored);
    workload_select(w, c, &pins);
    *seconds = NAN;
    if (trial_prepare(&smaller, 0)) {
        launch_request request = trial_request(&smaller, SET_INPUTS, POISON_NAN);
        request.repeats = 1;
        if (trial_launch(&smaller, &request, &report))
            *seconds = report.launch_ns / 1e9;
    }
    bool has_failed = isnan(*seconds) && status_is_failure(smaller.r.status);
    if (has_failed)
        adopt_failure(t, &smaller);
    trial_free(&smaller);
    return !has_failed;
}

/* Climbs until the answer is plain, or the next rung is itself too long. */
static bool forecast_length(trial *t, const ladder *rungs, double *forecast_s) {
    double limit_s = t->on->info.watchdog_s, pace = 0; /* in seconds for each unit of cost */
    workload *w = xmalloc(sizeof(*w));
    workload_init(w);
    bool ok = true;
    for (size_t i = rungs->count; ok && i-- > 0;) {
        double cost = case_cost(&rungs->items[i]), seconds = NAN;
        if (pace * cost > FITS * limit_s)
            break;
        ok = time_case(t, w, &rungs->items[i], &seconds);
        if (isnan(seconds))
            continue;
        pace = seconds / cost;
        *forecast_s = pace * case_cost(t->r.c);
        if (*forecast_s <= SURELY_FITS * limit_s ||
            (seconds >= KEEPS_BUSY * limit_s && *forecast_s > SURELY_NOT * limit_s))
            break;
    }
    workload_free(w);
    free(w);
    return ok;
}

bool trial_fits_watchdog(trial *t) {
    double limit_s = runner_of_device(t->on)->info.watchdog_s, forecast_s = 0;
    double safe_cost = SURELY_FITS * limit_s * SLOWEST_CARD;
    bool is_fixed = t->r.c->op->own && case_has_files(t->r.c); /* it may rely on what they hold */
    if (limit_s <= 0 || case_cost(t->r.c) <= safe_cost || is_fixed)
        return true;
    tl_error err;
    if (!runner_open(t->on, &err)) {
        trial_fail(t, &err);
        return false;
    }
    ladder rungs = smaller_cases(t, safe_cost);
    bool ok = forecast_length(t, &rungs, &forecast_s);
    free(rungs.items);
    if (!ok || forecast_s <= FITS * limit_s)
        return ok;
    result_set(&t->r, STATUS_SKIP, CAUSE_WATCHDOG,
               "a launch would take about %.2g s, and the driver's watchdog resets the card after "
               "%g s (TLBENCH_WATCHDOG gives another limit)",
               forecast_s, limit_s);
    return false;
}
