#include "harness/engine/blame.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The experiments take a dozen launches. */
static const double MOST_COST = 5e7;

typedef struct {
    digest outputs;
    bool is_right;
} observation;

/* Launches on the side, so that whatever happens leaves the trial's result alone. */
static bool observe(const trial *t, const launch_request *request, observation *seen) {
    trial side = *t;
    launch_report report;
    side.r = result_new(t->r.c, t->r.k, t->r.device);
    comparison found;
    tl_error ignored; /* the workload keeps it */
    bool ran = t->on->opened && trial_launch(&side, request, &report) &&
               workload_compare(trial_workload(t, request->inputs), request->inputs,
                                t->on->outputs.data, t->r.k->precision, &found, &ignored);
    if (ran)
        *seen = (observation){trial_output_digest(t), comparison_passes(&found)};
    result_free(&side.r);
    return ran;
}

static char *copy_outputs(const trial *t) {
    return memcpy(xmalloc(t->r.c->output_bytes), t->on->outputs.data, t->r.c->output_bytes);
}

static void accuse(trial *t, const job_buffer *buffer, buffer_zone zone) {
    result *r = &t->r;
    const char *name = buffer->name, *symptom = text_string(&r->reason);
    cause_kind cause = zone == ZONE_INSIDE  ? CAUSE_STALE
                       : zone == ZONE_GAPS  ? CAUSE_GAP_READ
                       : zone == ZONE_AFTER ? CAUSE_OVERREAD
                                            : CAUSE_UNDERREAD;
    r->cause = cause_about(cause, name);
    if (zone == ZONE_GAPS)
        result_set(r, STATUS_FAIL, cause,
                   "reads the gaps that the strides of %s leave, and what lies there reaches the "
                   "output: %s",
                   name, symptom);
    else if (zone != ZONE_INSIDE)
        result_set(r, STATUS_FAIL, cause,
                   "reads %s of %s, and what lies there reaches the output: %s",
                   zone == ZONE_AFTER ? "past the end" : "before the start", name, symptom);
    else
        result_set(r, STATUS_FAIL, cause,
                   "reads %s before writing it (if it must start at 0, say 'zero: %s'): %s", name,
                   name, symptom);
}

/* Whether the runner's output differs from `calm`, that of a launch on zeros, in any element that
 * the kernel wrote. One that kept the poison here and the zero there was only left out. */
static bool written_elements_differ(const trial *t, const job_buffer *buffer, const char *calm,
                                    poison_style style) {
    const char *actual = t->on->outputs.data + buffer->output_offset;
    for (int64_t i = 0; i < dtype_count(buffer->dtype, buffer->packed_bytes); i++) {
        uint64_t on_zeros = dtype_get_bits(buffer->dtype, calm + buffer->output_offset, i);
        bool left_out = !on_zeros && poison_is_at(buffer->dtype, style, actual, i);
        if (!left_out && dtype_get_bits(buffer->dtype, actual, i) != on_zeros)
            return true;
    }
    return false;
}

/* Poisons one zone at a time, against a launch in which everything is zero. */
static bool find_culprit(trial *t, const launch_request *failed, const observation *calm,
                         const char *calm_outputs, bool repeatable) {
    const job *j = &t->setup->job;
    /* Reading beyond an input comes first: it often fills scratch with poison too. */
    static const buffer_zone ORDER[] = {ZONE_GAPS, ZONE_AFTER, ZONE_BEFORE, ZONE_INSIDE};
    for (size_t z = 0; z < COUNT_OF(ORDER); z++) {
        for (size_t i = 0; i < j->buffer_count; i++) {
            buffer_role role = j->buffers[i].role;
            bool is_reachable = !t->on->info.is_simulated || ORDER[z] == ZONE_INSIDE ||
                                ORDER[z] == ZONE_GAPS ||
                                (ORDER[z] == ZONE_AFTER && j->buffers[i].spare_bytes);
            if (role == BUFFER_UNUSED || !is_reachable ||
                (ORDER[z] == ZONE_GAPS && !j->buffers[i].is_strided) ||
                (ORDER[z] == ZONE_INSIDE && role != BUFFER_OUTPUT && role != BUFFER_SCRATCH))
                continue;
            launch_request request = trial_request(t, failed->inputs, POISON_NONE);
            observation seen;
            request.poison[i][ORDER[z]] = failed->poison[i][ORDER[z]];
            if (!observe(t, &request, &seen))
                return false;
            if (ORDER[z] == ZONE_INSIDE && role == BUFFER_OUTPUT &&
                !written_elements_differ(t, &j->buffers[i], calm_outputs,
                                         failed->poison[i][ZONE_INSIDE]))
                continue;
            if (!seen.is_right &&
                (repeatable ? !digest_equal(seen.outputs, calm->outputs) : calm->is_right)) {
                accuse(t, &j->buffers[i], ORDER[z]);
                return true;
            }
        }
    }
    return false;
}

/* True if the failure is explained, or has nothing to do with which launch it was. */
static bool experiment(trial *t, const launch_request *failed) {
    launch_request request = trial_request(t, failed->inputs, POISON_NONE);
    observation first, second;
    if (!observe(t, &request, &first))
        return false;
    second = first; /* the simulator never differs from itself */
    if (!t->on->info.is_simulated && !observe(t, &request, &second))
        return false;
    bool repeatable = digest_equal(first.outputs, second.outputs);
    if (!repeatable && !(first.is_right && second.is_right)) {
        text_append(
            &t->r.detail,
            "\nthe output changes from launch to launch: look for a race or a missing barrier");
        return false;
    }
    char *calm_outputs = copy_outputs(t);
    bool found = find_culprit(t, failed, &first, calm_outputs, repeatable);
    free(calm_outputs);
    if (found)
        return true;
    /* Wrong even from a clean start, and not the first launch's answer: the inputs did it. */
    return failed->inputs != SET_INPUTS && !first.is_right &&
           !digest_equal(first.outputs, t->verified);
}

/* An earlier launch may well be left out on purpose, by a grid of 0. */
static bool ends_with_empty_grid(const job *j) {
    if (!j->stage_count)
        return false;
    const job_stage *last = &j->stages[j->stage_count - 1];
    return !last->grid[0] || !last->grid[1] || !last->grid[2];
}

/* In a type without NaN, what the first launch left unwritten can be right by chance. */
static bool first_poison_passes(trial *t, const launch_request *failed) {
    launch_request request = trial_request(t, failed->inputs, POISON_NAN);
    observation seen = {0};
    if (t->r.cause.kind != CAUSE_UNWRITTEN || failed->inputs != SET_INPUTS || t->on->tool)
        return false;
    void *outputs = copy_outputs(t);
    observe(t, &request, &seen);
    memcpy(t->on->outputs.data, outputs, t->r.c->output_bytes);
    free(outputs);
    return seen.is_right;
}

/* Whether a later launch's inputs are to blame, and not the launches before it. Only a new worker
 * is sure to have kept nothing. A kernel with state fails case after case, so it is asked once. */
static bool is_wrong_from_the_start(trial *t, tensor_set inputs) {
    if (inputs == SET_INPUTS || t->on->tool || t->on->stateful == t->r.k)
        return false;
    void *outputs = copy_outputs(t);
    trial side = *t;
    observation seen = {.is_right = true};
    side.r = result_new(t->r.c, t->r.k, t->r.device);
    side.setup = NULL;
    runner_stop(t->on, false);
    if (trial_prepare(&side, t->setup->job_index)) {
        launch_request request = trial_request(&side, inputs, POISON_NAN);
        observe(&side, &request, &seen);
    }
    t->on->stateful = seen.is_right ? t->r.k : t->on->stateful;
    memcpy(t->on->outputs.data, outputs, t->r.c->output_bytes);
    free(outputs);
    free(side.setup);
    result_free(&side.r);
    return !seen.is_right;
}

void blame_failure(trial *t, const launch_request *failed, const char *when) {
    result *r = &t->r;
    bool about_values = cause_is_wrong_value(r->cause.kind), explained = false;
    if (about_values && !t->on->tool && case_cost(r->c) <= MOST_COST) {
        void *outputs = copy_outputs(t);
        explained = experiment(t, failed);
        memcpy(t->on->outputs.data, outputs, r->c->output_bytes);
        free(outputs);
    }
    if (t->has_output && ends_with_empty_grid(&t->setup->job))
        text_append(&r->detail,
                    "\nthe header's grid has 0 groups for this case: round up with cdiv");
    if (explained || !when || first_poison_passes(t, failed))
        return;
    /* A second launch can also show what the first one's NaN poison hid, so that is no state. */
    bool is_state = about_values || r->cause.kind == CAUSE_UNWRITTEN;
    if (is_state && is_wrong_from_the_start(t, failed->inputs))
        return;
    cause_kind cause = is_state ? CAUSE_STATE : r->cause.kind;
    if (is_state)
        result_set(
            r, r->status, cause,
            "right at first but wrong %s, so it keeps state between launches or has a race: %s",
            when, text_string(&r->reason));
    else if (r->status != STATUS_FAIL)
        result_set(r, r->status, cause, "%s: %s", when, text_string(&r->reason));
}

void blame_ignored_change(trial *t, int input) {
    const char *name = t->r.c->op->tensors[input].def->name;
    if (is_wrong_from_the_start(t, SET_CHANGED_INPUTS))
        text_printf(&t->r.detail, "\nits output stayed the same when a part of %s changed", name);
    else
        result_set(&t->r, STATUS_FAIL, CAUSE_STATE,
                   "its output stayed the same when %s changed, so it keeps something from an "
                   "earlier launch: %s",
                   name, text_string(&t->r.reason));
}
