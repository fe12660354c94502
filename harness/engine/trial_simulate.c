#include "harness/engine/trial_simulate.h"

#include "harness/engine/blame.h"
#include "harness/engine/fit.h"
#include "harness/engine/trial_ends.h"

#include <string.h>

enum {
    TRIVIAL_STEPS = 2000, /* up to here, a further launch costs less than preparing the case */
    WIDEST_ACCESS = 16,   /* bytes */
    QUICK_ENDS_STEPS = 1 << 18,
    TELLING_STEPS = 1 << 25, /* which a tiny case gets, to tell an endless loop at once */
};

static const char *advice_on_contention(turn_order turns) {
    if (turns == TURNS_FIRST_LAGS)
        return "no group can count on being the first, so clear a sum or a counter before the "
               "launch";
    if (turns == TURNS_USUAL || turns == TURNS_HELD)
        return "no group can count on being the first, so clear a sum or a counter before the "
               "launch. An atomic read and a later write can lose an update: use one atomic "
               "operation, or repeat a compare-and-swap, with a value computed anew, until it "
               "succeeds";
    return "after a pause, what a thread has read is out of date, and what it has yet to write "
           "comes late. So do the work, fence, take the ticket, and only then read the total. A "
           "write that depends on an earlier read can lose an update";
}

/* The first launch has no contention, and it was right. */
static void blame_contention(result *r, const char *place, turn_order turns) {
    static const char PARKED[] =
        "a thread pauses after this atomic or a later one, while the others go on";
    static const char *const WHEN[] = {
        [TURNS_USUAL] = "another thread comes between this atomic and the next, or goes first",
        [TURNS_FIRST_LAGS] = "the first group comes to its atomics last",
        [TURNS_PARKED] = PARKED,
        [TURNS_PARKED_REVERSED] = PARKED,
        [TURNS_HELD] = "this atomic or a later one takes effect late",
        [TURNS_ONE_PAUSES] = "a thread pauses after this atomic read, while the others go on"};
    r->cause = cause_at(CAUSE_RACE, place);
    result_set(r, STATUS_FAIL, CAUSE_RACE, "%s: wrong when %s: %s", place, WHEN[turns],
               text_string(&r->reason));
    text_clear(&r->detail);
    text_append(&r->detail, advice_on_contention(turns));
}

static void blame_missing_fence(result *r, const launch_report *report) {
    const char *place = report->contended_place;
    r->cause = cause_at(CAUSE_RACE, place);
    result_set(r, STATUS_FAIL, CAUSE_RACE,
               "%s: a fence is missing: wrong when this atomic takes effect after the signal at "
               "%s: %s",
               place, report->signal_place, text_string(&r->reason));
    text_clear(&r->detail);
    text_append(&r->detail,
                "relaxed atomics on different places take effect in any order: put a fence for the "
                "whole device (__threadfence, mem_fence, memoryBarrierBuffer) between the two, and "
                "a barrier before that fence if another thread signals; or use two launches");
}

static bool launch_and_judge(trial *t, const launch_request *request, const char *when) {
    launch_report report = {0};
    bool passed = trial_launch(t, request, &report);
    if (passed && request->inputs == SET_INPUTS)
        t->r.input_hash = t->w->sets[SET_INPUTS].hash;
    t->simulation.contending_groups = *report.contended_place ? report.groups : 0;
    t->simulation.atomic_reads = report.atomic_reads;
    passed = passed && trial_judge(t, request, &report);
    bool is_wrong = !passed && t->r.status == STATUS_FAIL &&
                    (cause_is_wrong_value(t->r.cause.kind) || t->r.cause.kind == CAUSE_UNWRITTEN);
    if (is_wrong && *report.signal_place)
        blame_missing_fence(&t->r, &report);
    else if (is_wrong && *report.contended_place)
        blame_contention(&t->r, report.contended_place, request->simulation.turns);
    else if (!passed && status_is_failure(t->r.status) && !t->r.cause.place)
        blame_failure(t, request, when);
    return passed;
}

static bool launch_first(trial *t) {
    simulated_trial *state = &t->simulation;
    double enough = steps_that_suffice(t->r.c, trial_threads(t));
    launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
    bool can_tell = enough <= (double)request.simulation.most_steps ||
                    (enough <= TELLING_STEPS && !state->allowance.is_beside_device);
    if (can_tell)
        request.simulation.most_steps = (uint64_t)enough;
    bool passed = launch_and_judge(t, &request, NULL);
    state->was_cut_short = t->r.cause.kind == CAUSE_BUDGET;
    if (state->was_cut_short && can_tell)
        trial_fail_as_endless(t, request.simulation.most_steps);
    return passed;
}

static result keep_verdict(const result *r) {
    result first = *r;
    first.reason = (text){0};
    text_append(&first.reason, text_string(&r->reason));
    return first;
}

/* A later launch can add a failure, but if it cannot run, the verdict of the first stands. */
static bool launch_later(trial *t, const launch_request *request, const char *when,
                         const char *what) {
    result *r = &t->r;
    result first = keep_verdict(r);
    bool passed = launch_and_judge(t, request, when);
    bool is_void = !passed && r->cause.kind != CAUSE_MEMORY && r->cause.kind != CAUSE_REFERENCE &&
                   (r->status == STATUS_SKIP || r->status == STATUS_BUILD_ERROR);
    if (is_void && r->cause.kind != CAUSE_BUDGET)
        result_warn(r, "not simulated %s: %s", what, text_string(&r->reason));
    if (is_void) {
        result_set(r, first.status, first.cause.kind, "%s", text_string(&first.reason));
    } else if (!passed && !when) {
        text_separate(&r->detail, "\n");
        text_printf(&r->detail, "it shows %s", what);
    }
    text_free(&first.reason);
    return passed || (is_void && t->on->opened);
}

static bool launch_parked(trial *t, turn_order turns) {
    launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
    request.simulation.turns = turns;
    return launch_later(t, &request, NULL,
                        turns == TURNS_HELD
                            ? "when atomics whose results are not used take effect late"
                            : "when the first thread to make each atomic access pauses after it");
}

/* Follows a parked launch, which has counted the reads. A single one was parked alone there. */
static bool launch_pausing_each_read(trial *t) {
    enum { MOST_READS = 8 };
    uint32_t reads = MIN(t->simulation.atomic_reads, MOST_READS);
    bool ok = true;
    for (uint32_t i = 0; ok && reads > 1 && i < reads; i++) {
        launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
        request.simulation.turns = TURNS_ONE_PAUSES;
        request.simulation.pausing_read = i;
        ok =
            launch_later(t, &request, NULL, "when the first thread to make that read goes on last");
    }
    return ok;
}

static bool launch_literally(trial *t) {
    t->simulation.is_literal = true;
    launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
    bool ok = launch_later(t, &request, NULL,
                           "without optimisation and with the subgroups in reverse order");
    uint64_t contending = t->simulation.contending_groups;
    request.simulation.turns = TURNS_FIRST_LAGS;
    if (ok && contending > 1)
        ok = launch_later(t, &request, NULL,
                          "without optimisation and with the first group held back");
    t->simulation.is_literal = false;
    return ok && (!contending ||
                  (launch_parked(t, TURNS_PARKED) && launch_parked(t, TURNS_PARKED_REVERSED) &&
                   launch_pausing_each_read(t) && launch_parked(t, TURNS_HELD)));
}

/* NVRTC's optimiser may widen a signed offset that overflows, which the other compilers here never
 * do. This is for cases whose first and last groups were quick. */
static bool may_hide_overflow(const trial *t) {
    const simulated_trial *state = &t->simulation;
    const result *r = &t->r;
    return r->k->source.language == LANGUAGE_CUDA && state->ran_ends && t->on->opened &&
           (r->status == STATUS_PASS || r->cause.kind == CAUSE_BUDGET) &&
           job_bytes(&t->setup->job) > INT32_MAX && state->steps <= QUICK_ENDS_STEPS;
}

/* That too can only add a failure. */
static void run_ends_literally(trial *t) {
    result *r = &t->r;
    result first = keep_verdict(r);
    bool was_cut_short = t->simulation.was_cut_short;
    t->simulation.is_literal = true;
    bool has_run = trial_prepare(t, 0) && trial_run_ends(t);
    t->simulation.is_literal = false;
    t->simulation.ran_ends = true;
    t->simulation.was_cut_short = was_cut_short;
    if (has_run && status_is_failure(r->status) && r->status != STATUS_BUILD_ERROR) {
        text_separate(&r->detail, "\n");
        text_append(
            &r->detail,
            "it shows without optimisation, which may widen a signed offset that overflows");
    } else {
        result_set(r, first.status, first.cause.kind, "%s", text_string(&first.reason));
    }
    text_free(&first.reason);
}

static bool launch_on_leftovers(trial *t) {
    launch_request request = trial_request(t, SET_FRESH_INPUTS, POISON_FINITE);
    request.keep_scratch = true;
    const char *when = t->r.status == STATUS_PASS ? "on a later launch with new inputs" : NULL;
    return launch_later(t, &request, when, "on a later launch with new inputs");
}

/* Mostly one stands for all of a device's. A counter that is kept may take a few to go wrong. */
static int count_later_launches(const simulated_trial *state) {
    bool is_deep = !state->allowance.is_shallow, is_trivial = state->first_steps <= TRIVIAL_STEPS;
    return is_deep && is_trivial ? 3 : is_deep || is_trivial;
}

/* A kernel may choose its path by the alignment that it finds. */
static bool needs_aligned_launch(const trial *t, bool is_deep) {
    const job *j = &t->setup->job;
    size_t least = SIZE_MAX;
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++)
        least = b->skew ? MIN(least, b->skew) : least;
    return !t->r.c->options.unaligned && least != SIZE_MAX && (is_deep || least < WIDEST_ACCESS);
}

static bool launch_aligned(trial *t) {
    t->simulation.keeps_aligned = true;
    if (!trial_prepare(t, 0))
        return false;
    launch_request request = trial_request(t, SET_INPUTS, POISON_NAN);
    return launch_later(t, &request, NULL, "with buffers that are aligned to 256 bytes");
}

/* The device's own compiler says whether the kernel builds. */
static void excuse_build(result *r) {
    const char *log = text_string(&r->detail), *line = strcasestr(log, "error");
    while (line && line > log && line[-1] != '\n')
        line--;
    line = line ? line : text_string(&r->reason);
    result_set(r, STATUS_SKIP, CAUSE_UNSIMULATED, "the simulator's compiler rejects it: %.*s",
               (int)strcspn(line, "\n"), line);
}

void trial_simulate(trial *t) {
    const simulated_trial *state = &t->simulation;
    if (!trial_prepare(t, 0) || trial_run_ends(t) || !launch_first(t)) {
        if (t->r.status == STATUS_BUILD_ERROR && state->allowance.is_beside_device)
            excuse_build(&t->r);
        if (t->r.c->options.ends && t->r.cause.kind == CAUSE_MEMORY) /* of addresses, by a ulimit */
            t->r.cause.kind = CAUSE_BUDGET;
        else if (may_hide_overflow(t))
            run_ends_literally(t);
        return;
    }
    bool is_deep = !state->allowance.is_shallow;
    for (int left = count_later_launches(state); left > 0; left--)
        if (!launch_on_leftovers(t))
            return;
    if (is_deep && !launch_literally(t))
        return;
    if (needs_aligned_launch(t, is_deep))
        launch_aligned(t);
}
