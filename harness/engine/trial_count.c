#include "harness/engine/trial_count.h"

enum {
    PROBED_GROUPS = 3,
    QUICK_STEPS = 20000000, /* for a whole launch or a sample, unless --timeout gives more */
};

static const char NO_COUNTS[] = "{\"total\":{},\"launches\":[],\"buffers\":[],\"lines\":[]}";

static bool prepare_aligned(trial *t) {
    t->simulation.keeps_aligned = true;
    return trial_prepare(t, 0);
}

static bool has_ended(const launch_report *report) {
    return !report->found.kind && !report->cut_short;
}

static launch_request counting_request(const trial *t, uint64_t sampled_groups) {
    launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
    request.simulation.counts = true;
    request.simulation.sampled_groups = sampled_groups;
    return request;
}

static bool launch_counting(trial *t, const launch_request *request, launch_report *report) {
    text_clear(&t->r.counts);
    if (!trial_launch(t, request, report))
        return false;
    const char *counts = worker_reply_text(&t->on->worker, sizeof(*report));
    if (has_ended(report)) /* a grid without groups is never launched */
        text_append(&t->r.counts, *counts ? counts : NO_COUNTS);
    return true;
}

static void count_whole(trial *t) {
    launch_request request = counting_request(t, 0);
    launch_report report;
    if (launch_counting(t, &request, &report))
        trial_judge(t, &request, &report);
}

void trial_count(trial *t) {
    if (prepare_aligned(t))
        count_whole(t);
}

/* False if the whole launch should run instead: it is small, or its groups need each other. What
 * goes wrong in a sample may be for want of the other groups, and so is no verdict. */
static bool count_sample(trial *t) {
    double allowed =
        (double)(t->settings->timeout_s > 0 ? steps_of_timeout(t->settings) : QUICK_STEPS);
    launch_request request = counting_request(t, PROBED_GROUPS);
    launch_report report;
    if (!launch_counting(t, &request, &report) || !has_ended(&report) ||
        report.groups_run == report.groups ||
        (double)report.steps * (double)report.groups <= allowed * (double)report.groups_run)
        return false;
    uint64_t affordable = (uint64_t)(PROBED_GROUPS * allowed / 2 / (double)report.steps);
    if (affordable <= PROBED_GROUPS)
        return true;
    request = counting_request(t, affordable);
    return launch_counting(t, &request, &report) && has_ended(&report) &&
           report.groups_run < report.groups;
}

bool trial_count_alone(trial *t) {
    if (!prepare_aligned(t))
        return false;
    if (count_sample(t)) {
        result_set(&t->r, STATUS_SKIP, CAUSE_BUDGET, "only a sample of its groups ran");
        return true;
    }
    if (prepare_aligned(t))
        count_whole(t);
    return false;
}

void trial_profile(trial *t) {
    if (trial_prepare(t, 0)) {
        launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
        launch_report report;
        if (trial_launch(t, &request, &report))
            trial_judge(t, &request, &report);
    }
    runner_stop(t->on, true);
}
