/* The launches that make up the check of one case. See docs/checking.md. */
#include "base/host.h"
#include "harness/engine/blame.h"
#include "harness/engine/forecast.h"
#include "harness/engine/trial_changes.h"
#include "harness/engine/trial_count.h"
#include "harness/engine/trial_simulate.h"
#include "harness/engine/trial_widths.h"

#include <string.h>

/* Up to this cost, further references are cheap enough to make for every kernel. */
static const double SMALL_COST = 2e7, FEW_THREADS = 3e5;
static const char ON_NEW_INPUTS[] = "on a later launch with new inputs";

static bool run_round(trial *t, launch_request request, const char *when) {
    launch_report report;
    /* After a case that was too weak, failing on other inputs shows no state. */
    if (request.inputs == SET_FRESH_INPUTS && t->r.status != STATUS_PASS)
        when = NULL;
    bool passed = trial_launch(t, &request, &report);
    if (passed && isnan(t->r.upload_ns)) {
        t->r.input_hash = t->w->sets[SET_INPUTS].hash;
        t->r.work = t->w->sets[SET_INPUTS].work;
        t->r.upload_ns = report.upload_ns;
        t->r.download_ns = report.download_ns;
    }
    if (passed) {
        t->launch_ns = report.launch_ns;
        if (request.repeats)
            t->r.wall_ns = report.repeats_ns / (double)request.repeats;
        passed = trial_judge(t, &request, &report);
    }
    if (!passed && status_is_failure(t->r.status))
        blame_failure(t, &request, when);
    return passed;
}

static void read_sanitizer(trial *t) {
    tl_error ignored;
    const backend *api = backend_find(t->on->info.backend, &ignored);
    text finding = {0};
    /* Tools hold their reports back, or give each only once: so every case gets a new process. */
    runner_stop(t->on, true);
    if (api && api->sanitizer->read(text_string(&t->on->worker.output), &finding)) {
        const char *all = text_string(&finding), *rest = strchrnul(all, '\n');
        result_set(&t->r, STATUS_FAIL, CAUSE_SANITIZER, "%s: %.*s", t->on->tool->name,
                   (int)(rest - all), all);
        text_clear(&t->r.detail);
        text_append(&t->r.detail, *rest ? rest + 1 : "");
    }
    text_free(&finding);
}

/* Tiny tensors can still take a CPU long, if each of many rows gets a whole group of threads. */
static bool is_small(const trial *t) {
    return case_cost(t->r.c) <= SMALL_COST &&
           (!t->on->info.on_cpu || trial_threads(t) <= FEW_THREADS);
}

static launch_request later_request(const trial *t, tensor_set inputs) {
    launch_request request = trial_request(t, inputs, POISON_NAN);
    request.keep_scratch = true;
    for (size_t i = 0; i < t->setup->job.buffer_count; i++)
        if (t->setup->job.buffers[i].role == BUFFER_OUTPUT)
            request.poison[i][ZONE_INSIDE] = POISON_PLAIN;
    return request;
}

static void run_rounds(trial *t) {
    const test_case *c = t->r.c;
    if (!run_round(t, trial_request(t, SET_INPUTS, POISON_NAN), NULL) || t->on->tool)
        return;
    launch_request again = trial_request(t, SET_INPUTS, POISON_FINITE);
    again.keep_scratch = true;
    again.repeats = MAX(c->options.launches - 2, 0);
    if (!run_round(t, again, again.repeats ? "after many launches" : "on the second launch") ||
        (t->r.k->builtin && !is_small(t) && !t->w->pins.added_to))
        return;
    if (!is_small(t) && 2 * c->input_bytes + expected_bytes(c) > host_available_memory() / 4 * 3) {
        result_set(&t->r, STATUS_SKIP, CAUSE_LIMIT,
                   "right on its first inputs, but the host lacks the memory to check others");
        return;
    }
    if ((t->r.k->builtin || trial_change_inputs(t, is_small(t))) &&
        run_round(t, later_request(t, SET_FRESH_INPUTS), ON_NEW_INPUTS))
        trial_forget_changed_inputs(t);
}

/* A kernel need not even survive inputs on which the reference does not. */
static bool is_fit(trial *t) {
    tl_error err;
    if (!case_is_tentative(t->r.c) ||
        (workload_inputs(t->w, SET_INPUTS, &err) && workload_expected(t->w, SET_INPUTS, &err)))
        return true;
    trial_fail(t, &err);
    return false;
}

static void check_once(trial *t) {
    text_clear(&t->on->worker.output);
    if (t->on->info.is_simulated) {
        trial_simulate(t);
        if (t->settings->counts && t->r.status == STATUS_PASS && !t->simulation.ran_ends)
            trial_count(t);
        trial_excuse_advisory(t);
        trial_compare_widths(t);
        trial_try_narrow_subgroups(t);
        return;
    }
    runner_make_room(t->on);
    if (!is_fit(t) || !trial_fits_watchdog(t) || !trial_prepare(t, 0))
        return;
    run_rounds(t);
    trial_excuse_advisory(t);
    if (t->on->tool)
        read_sanitizer(t);
}

void trial_check(trial *t) {
    check_once(t);
    if ((t->r.status != STATUS_CRASH && t->r.status != STATUS_BUILD_ERROR) ||
        !runner_mend_cache(t->on))
        return;
    trial fresh = trial_new(t->settings, t->on, t->w, t->r.c, t->r.k);
    fresh.r.position = t->r.position;
    trial_free(t);
    *t = fresh;
    check_once(t);
}
