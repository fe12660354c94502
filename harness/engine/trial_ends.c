/* A first launch on zeros shows which pages the groups touch. Those are then drawn, and the launch
 * is repeated until it touches no others, which takes longer where data decide the addresses. */
#include "harness/engine/trial_ends.h"

#include "harness/cases/own_calls.h"
#include "harness/engine/ends_judge.h"
#include "harness/engine/fit.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_GROUPS = 1,
    LAST_GROUPS = 2,
    MOST_ROUNDS = 5,
    STEPS_A_PAGE = 128, /* of the allowance, for each page that may be touched */
    LEAST_PAGES = 1 << 12,
    MOST_PAGES = 1 << 15,
    MOST_WHOLE_BYTES = 128 << 20, /* of a whole case, unless the allowance is far above the usual */
    CALL_SECONDS = 300,
};

_Static_assert((int)SPARSE_PAGE == (int)PAGE_BYTES, "a page that is touched is one that is drawn");

typedef struct {
    trial *t;
    launch_request request;
    shared_memory memory;
    sparse_inputs inputs;
    page_list filled; /* in order */
    page_list touched;
    launch_report report;
} ends_run;

static int by_place(const void *a, const void *b) {
    const job_page *x = a, *y = b;
    return x->buffer != y->buffer ? x->buffer - y->buffer
                                  : (x->index > y->index) - (x->index < y->index);
}

/* Sets the result if it fails. */
static bool launch_ends(ends_run *run, const launch_request *request) {
    trial *t = run->t;
    text body = {0};
    tl_error err;
    text_append_bytes(&body, request, sizeof(*request));
    if (run->filled.count)
        text_append_bytes(&body, run->filled.items, run->filled.count * sizeof(job_page));
    bool ok = runner_share(t->on, SET_INPUTS, &run->memory, &err) &&
              runner_call(t->on, REQUEST_LAUNCH_SPARSE, body.data, body.length,
                          CALL_SECONDS + 10 * request->timeout_s, &run->report, sizeof(run->report),
                          &err);
    text_free(&body);
    if (!ok) {
        trial_fail_in_backend(t, &err);
        return false;
    }
    const text *reply = &t->on->worker.reply.body;
    run->touched.count = 0;
    for (size_t at = sizeof(run->report); at + sizeof(job_page) <= reply->length;
         at += sizeof(job_page)) {
        job_page page;
        memcpy(&page, reply->data + at, sizeof(page));
        ARRAY_PUSH(&run->touched, page);
    }
    if (run->touched.count)
        qsort(run->touched.items, run->touched.count, sizeof(job_page), by_place);
    trial_count_steps(t, &run->report);
    return true;
}

static void draw_touched(void *context) {
    ends_run *run = context;
    FOR_EACH (page, run->touched)
        if (run->request.sparse_inputs & TENSOR_BIT(page.buffer))
            sparse_inputs_draw(&run->inputs, page.buffer, page.index);
}

/* Adds the touched pages to those that the next launch fills. Returns whether any was new. */
static bool adopt_touched(ends_run *run) {
    size_t known = run->filled.count;
    FOR_EACH (page, run->touched)
        if (!known || !bsearch(&page, run->filled.items, known, sizeof(page), by_place))
            ARRAY_PUSH(&run->filled, page);
    if (run->filled.count > known)
        qsort(run->filled.items, run->filled.count, sizeof(job_page), by_place);
    return run->filled.count > known;
}

static bool draw(ends_run *run) {
    const test_case *c = run->t->r.c;
    tl_error err;
    if (!c->op->own || !c->op->def->adjust_input)
        draw_touched(run);
    else if (!own_call_isolated(c, "adjust_input", draw_touched, run, &err))
        result_set(&run->t->r, STATUS_SKIP, CAUSE_REFERENCE, "%s", err.message);
    return run->t->r.cause.kind != CAUSE_REFERENCE;
}

/* A grid may be rounded up so far that its last groups have nothing to do. This finds how many. */
static bool omit_idle_groups(ends_run *run, uint64_t groups) {
    launch_request probe = run->request;
    uint64_t idle = 0, busy = groups - FIRST_GROUPS - LAST_GROUPS; /* counted from the end */
    probe.simulation.first_groups = 0;
    probe.simulation.last_groups = probe.simulation.most_pages = 1;
    for (uint64_t at = 0; idle < busy; at = idle + (busy - idle) / 2) {
        probe.simulation.omitted_groups = at;
        if (!launch_ends(run, &probe))
            return false;
        if (run->touched.count || run->report.found.kind || run->report.cut_short)
            busy = at;
        else
            idle = at + 1;
    }
    run->request.simulation.omitted_groups = busy;
    return true;
}

/* Whether zeros in the place of its large buffers cannot lead a right kernel astray. */
static bool has_no_indices(const trial *t) {
    const op_spec *op = t->r.c->op;
    const job *j = &t->setup->job;
    FOR_EACH_TENSOR (i, op->inputs)
        if (!DTYPES[t->r.c->tensors[i].dtype].is_float && op->tensors[i].def->role != OP_DATA)
            return false;
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++)
        if (b->role == BUFFER_SCRATCH && !DTYPES[b->dtype].is_float)
            return false;
    return true;
}

/* A group that strides over a whole tensor touches too many pages to come to its last round, where
 * a counter may overflow. So it runs again without them. That can only add a stray access. */
static bool follow_addresses(ends_run *run) {
    trial *t = run->t;
    launch_report report = run->report;
    launch_request request = run->request;
    if (!report.cut_short || report.steps >= request.simulation.most_steps ||
        job_bytes(&t->setup->job) <= INT32_MAX || t->simulation.is_literal || !has_no_indices(t))
        return true;
    request.simulation.only_addresses = true;
    request.simulation.last_groups = 1;
    request.simulation.literal =
        t->r.k->source.language == LANGUAGE_CUDA; /* it widens no counter */
    run->filled.count = 0;
    if (!launch_ends(run, &request))
        return false;
    if (run->report.found.kind != HAZARD_BOUNDS)
        run->report = report;
    return true;
}

/* Goes on from the launch on zeros. */
static void settle(ends_run *run) {
    trial *t = run->t;
    uint64_t groups = run->report.groups;
    page_list first = run->touched;
    launch_report report = run->report;
    run->touched = (page_list){0};
    bool ok = t->setup->job.stage_count > 1 || groups <= FIRST_GROUPS + LAST_GROUPS ||
              report.cut_short || omit_idle_groups(run, groups);
    free(run->touched.items);
    run->touched = first;
    run->report = report;
    ok = ok && (!run->request.simulation.omitted_groups || launch_ends(run, &run->request));
    for (int round = 1; ok; round++) {
        bool grew = adopt_touched(run);
        if (!grew || run->report.cut_short || round == MOST_ROUNDS) {
            bool was_cut_short = run->report.cut_short;
            if (!follow_addresses(run))
                return;
            bool is_settled = !grew || (was_cut_short && run->report.found.kind);
            ends_judge(t, &(ends_outcome){&run->report, run->touched, &run->inputs, is_settled});
            return;
        }
        ok = draw(run) && launch_ends(run, &run->request);
    }
}

static bool open_run(ends_run *run) {
    trial *t = run->t;
    const test_case *c = t->r.c;
    tl_error err;
    run->request = trial_request(t, SET_INPUTS, POISON_NAN);
    simulation_terms *terms = &run->request.simulation;
    terms->first_groups = FIRST_GROUPS;
    terms->last_groups = LAST_GROUPS;
    terms->most_pages = MIN(MAX(terms->most_steps / STEPS_A_PAGE, LEAST_PAGES), MOST_PAGES);
    run->request.sparse_inputs = c->op->inputs;
    if (!shared_memory_reserve(&run->memory, c->input_bytes, &err)) {
        trial_fail(t, &err);
        return false;
    }
    run->inputs = sparse_inputs_new(c, &t->w->pins, run->memory.data);
    return true;
}

/* Frees the pages, here and in the worker. */
static void close_run(ends_run *run) {
    runner *on = run->t->on;
    tl_error lost; /* then its memory is free too */
    if (on->opened)
        runner_call(on, REQUEST_RELEASE, NULL, 0, CALL_SECONDS, NULL, 0, &lost);
    memset(on->mapped, 0, sizeof(on->mapped));
    shared_memory_free(&on->outputs);
    shared_memory_free(&run->memory);
    sparse_inputs_free(&run->inputs);
    free(run->filled.items);
    free(run->touched.items);
}

/* From the launch on zeros. The stages of a kernel may differ too much to tell. */
static bool will_fit(const ends_run *run, double allowed) {
    const launch_report *report = &run->report;
    return report->found.kind || run->t->setup->job.stage_count > 1 ||
           (!report->cut_short && (double)report->steps * (double)report->groups <=
                                      allowed * (double)MAX(report->groups_run, 1));
}

/* A grid that stops at what a dimension allows may leave work undone, and only all of its groups
 * together can show that. This is for the cases that no plan has singled out, as in shrinking. */
static void allow_for_capped_grid(trial *t) {
    enum { USUAL_CAP = 65535, STEPS_FOR_ALL_GROUPS = 1 << 24 };
    step_allowance *allowance = &t->simulation.allowance;
    const job *j = &t->setup->job;
    for (const job_stage *stage = j->stages; stage < j->stages + j->stage_count; stage++)
        for (int axis = 0; axis < 3; axis++)
            if (stage->grid[axis] == USUAL_CAP && allowance->most_steps &&
                !allowance->is_beside_device)
                allowance->most_steps = MAX(allowance->most_steps, STEPS_FOR_ALL_GROUPS);
}

bool trial_run_ends(trial *t) {
    const test_case *c = t->r.c;
    if (!c->options.ends)
        allow_for_capped_grid(t);
    double allowed = (double)steps_allowed(t->settings, &t->simulation.allowance);
    double guess = case_guess_steps(c, trial_threads(t));
    double most_bytes = MAX(MOST_WHOLE_BYTES * (allowed < STEPS_PAST_CAP ? 1 : 2), allowed);
    bool is_huge =
        c->options.ends || guess > 8 * allowed || (double)job_bytes(&t->setup->job) > most_bytes;
    if (!inputs_can_be_sparse(c) || language_is_host(t->r.k->source.language)) {
        if (is_huge)
            result_set(&t->r, STATUS_SKIP, CAUSE_BUDGET, "%s", BEYOND_BUDGET);
        return is_huge;
    }
    if (!is_huge && guess < allowed / 16)
        return false;
    ends_run run = {.t = t};
    bool ran = open_run(&run) && launch_ends(&run, &run.request);
    bool takes_whole = ran && !is_huge && will_fit(&run, allowed);
    if (ran && !takes_whole)
        settle(&run);
    close_run(&run);
    t->simulation.ran_ends = !takes_whole;
    return !takes_whole || !trial_prepare(t, 0);
}
