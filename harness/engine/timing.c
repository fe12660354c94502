/* Timing trials that have passed, and checking what the timed launches wrote. */
#include "harness/engine/trial.h"

#include "harness/engine/repeat_test.h"
#include "harness/engine/sampling.h"
#include "harness/judge/roofline.h"
#include "harness/worker/peaks.h"

#include <string.h>

enum { CALL_SECONDS = 600 };

/* The peaks that are kept may have been measured on a busy device, so they are measured again, in a
 * worker that no user's host code has run in. */
static void hold_against_physics(trial *t) {
    runner *on = runner_of_device(t->on);
    device_peaks ceiling = t->r.time.peaks;
    tl_error ignored; /* then the peaks that are kept decide */
    if (!roofline_find_beaten(&t->r, &ceiling))
        return;
    if (runner_open(on, &ignored))
        runner_call(on, REQUEST_CEILING, NULL, 0, CALL_SECONDS, &ceiling, sizeof(ceiling),
                    &ignored);
    const char *limit = roofline_find_beaten(&t->r, &ceiling);
    if (limit)
        result_set(&t->r, STATUS_FAIL, CAUSE_TIMED,
                   "its time beats the device's %s limit, so some timed launches skip their work",
                   limit);
}

static const char LEFT_UNDONE[] =
    "an output was still unwritten when a timed launch had ended: it skips launches, or returns "
    "while a thread or a queue of its own is at work";

/* What a timed launch did that its output, read later, would not show. */
static const char *find_foul(const contender *one) {
    if (one->clock_is_off)
        return "it has changed the clock of its process";
    if (one->report.left_unwritten)
        return LEFT_UNDONE;
    return NULL;
}

static void collect(const contender *one) {
    trial *t = one->t;
    launch_request poisoned = trial_request(t, one->request.checked, POISON_NAN);
    launch_report report;
    tl_error err;
    if (!t->r.k->builtin && find_foul(one)) {
        result_set(&t->r, STATUS_FAIL, CAUSE_TIMED, "%s", find_foul(one));
        return;
    }
    t->inputs = poisoned.inputs;
    t->has_output = runner_call(t->on, REQUEST_COLLECT, &poisoned.job_index, sizeof(int),
                                CALL_SECONDS, &report, sizeof(report), &err);
    if (!t->has_output) {
        trial_fail(t, &err);
    } else if (report.written_late) {
        result_set(&t->r, STATUS_FAIL, CAUSE_TIMED, "%s", LEFT_UNDONE);
    } else if (trial_judge(t, &poisoned, &report)) {
        t->r.time = one->report.so_far;
        roofline_apply(&t->r);
    }
    trial_excuse_advisory(t);
    if (status_is_failure(t->r.status))
        result_set(&t->r, t->r.status, CAUSE_TIMED,
                   "right at first, but not while it was timed: %s", text_string(&t->r.reason));
}

static void give_up(trial *t, const tl_error *err) {
    if (err->kind == ERROR_NO_MEMORY) {
        trial_fail(t, err);
        return;
    }
    if (error_is_skip(err)) {
        result_warn(&t->r, "not timed: %s", err->message);
        return;
    }
    trial_fail(t, err);
    result_set(&t->r, t->r.status, CAUSE_TIMED, "while it was timed: %s",
               text_string(&t->r.reason));
}

/* If the probes fail, a kernel that ran before may have damaged the worker. If they fail in a fresh
 * one too, the device cannot time, whatever the kernel. */
static bool probe(runner *on, tl_error *err) {
    tl_error again;
    if (runner_probe(on, err))
        return true;
    if (error_is_skip(err))
        return false;
    runner_stop(on, false);
    if (runner_open(on, &again) && !runner_probe(on, &again))
        error_set_kind(err, ERROR_UNSUPPORTED, "tlbench's own kernels fail on this device: %s",
                       on->worker.timed_out ? "one of them did not end" : again.message);
    return false;
}

static bool share_inputs(trial *t, tensor_set which, tl_error *err) {
    const input_set *inputs = workload_inputs(t->w, which, err);
    return inputs && runner_share(t->on, which, &inputs->memory, err);
}

/* Has the worker of a prepared trial get ready, and works out what to ask of it. */
static bool enter(trial *t, contender *one, tl_error *err) {
    runner *device_runner = runner_of_device(t->on);
    bool is_users = !t->r.k->builtin, varies = is_users || device_runner->varies_data;
    *one = (contender){.t = t};
    one->request = (timing_request){.job_index = t->setup->job_index,
                                    .cold = !t->settings->hot,
                                    .varies = varies,
                                    .unpins = !t->settings->hot && t->may_pin_cache,
                                    .distrusts = is_users,
                                    .checked = is_users ? SET_TIMED_INPUTS : SET_INPUTS,
                                    .timeout_s = trial_request(t, SET_INPUTS, POISON_NAN).timeout_s,
                                    .estimate_ns = t->launch_ns};
    /* No user's host code may be in the process that measures the peaks. */
    bool has_peaks = t->on == device_runner || peaks_are_kept(&device_runner->info) ||
                     (runner_open(device_runner, err) && probe(device_runner, err));
    if (!has_peaks || !probe(t->on, err) || !share_inputs(t, SET_INPUTS, err) ||
        (varies && !share_inputs(t, SET_TIMED_INPUTS, err)))
        return false;
    if (varies)
        memcpy(one->request.shift_steps, workload_shift_steps(t->w),
               sizeof(one->request.shift_steps));
    t->on->holds_much = true;
    return true;
}

/* Each worker counts its own loaded jobs. */
static int job_index_of(trial *const *trials, int index) {
    int earlier = 0;
    for (int i = 0; i < index; i++)
        earlier += trials[i]->on == trials[index]->on;
    return earlier;
}

static bool is_doubted(const trial *t) {
    return t->r.status == STATUS_PASS && !t->r.k->builtin;
}

static void time_together(trial **trials, int count) {
    contender all[MOST_LOADED_JOBS];
    tl_error err;
    bool prepared = true;
    runner_make_room(trials[0]->on);
    for (int i = 0; prepared && i < count; i++) {
        if (!trials[i]->settings->verbose) /* which prints it with the result */
            text_clear(&trials[i]->on->worker.output);
        prepared = trial_prepare(trials[i], job_index_of(trials, i));
    }
    bool timed = prepared;
    for (int i = 0; timed && i < count; i++)
        timed = enter(trials[i], &all[i], &err);
    timed = timed && sampling_run(all, count, &err);
    bool is_collected[MOST_LOADED_JOBS] = {false};
    for (int i = 0; timed && i < count; i++)
        if ((is_collected[i] = trials[i]->on->opened))
            collect(&all[i]);
    for (int i = 0; i < count; i++) {
        if (!is_collected[i] || !is_doubted(trials[i]))
            continue;
        contender_charge(&all[i], sampling_find_spikes(&all[i]),
                         "some launches take much longer than most, so their share was added to "
                         "its time");
        repeat_test(&all[i]);
    }
    for (int i = 0; i < count; i++)
        if (is_collected[i] && is_doubted(trials[i]))
            hold_against_physics(trials[i]);
    for (int i = 0; i < count; i++) {
        trial *t = trials[i];
        if (t->r.status != STATUS_PASS)
            continue;
        if (!is_collected[i] && count > 1) /* alone, each shows whether it was the trouble */
            time_together(&trials[i], 1);
        else if (!is_collected[i] && prepared)
            give_up(t, &err);
    }
}

size_t trials_time_next(trial **trials, size_t count) {
    size_t together = 1;
    while (together < MIN(count, MOST_LOADED_JOBS) && !trials[0]->r.k->builtin &&
           !trials[together]->r.k->builtin)
        together++;
    time_together(trials, (int)together);
    return together;
}

const char *trial_why_untimed(const trial *t) {
    return text_string(t->r.status == STATUS_PASS ? &t->r.warnings : &t->r.reason);
}
