#include "harness/engine/simulation.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "base/threads.h"
#include "harness/engine/dump.h"

#include <stdlib.h>

/* What becomes of a case depends only on those that are at least this far before it. So this many
 * can run at once, and it makes no difference which of them ends first. */
enum { WINDOW = 12 };
/* Cases grow dearer, so after so many in a row were cut short the rest would be too. */
enum { MOST_CUT_IN_A_ROW = 8 };

typedef struct {
    const plan_item *item;
    const task *planned;
    int64_t position;
    size_t builder; /* the first errand that needs the same build, which the others wait for */

    bool is_done, was_run;
    uint64_t steps;
    bool did_not_build, is_endless, was_cut_short;
    trial t;
    text output;  /* what the kernel printed */
    text problem; /* with the case's inputs or its reference */
} errand;

struct simulation {
    session *s;
    double deadline_ns;
    int64_t end_position;
    ARRAY(errand) errands; /* in the order in which they are begun and recorded */
    pthread_t foreman;
    bool is_started, has_foreman;

    pthread_mutex_t lock; /* over what follows, and the errands' `is_done` */
    pthread_cond_t progress;
    size_t begun, settled; /* all before `settled` are done */
    bool is_cancelled, has_endless;
};

/* One thread's own workers and tensors. */
typedef struct {
    simulation *work;
    runner_array runners;
    workload w;
} errand_thread;

static runner *runner_like(errand_thread *own, const runner *device_runner) {
    FOR_EACH (on, own->runners)
        if (string_equal(on->id, device_runner->id))
            return on;
    const device_info *info = &device_runner->info;
    runner *on = runner_new(info->backend, info->index, device_runner->options, NULL);
    on->info = *info;
    ARRAY_PUSH(&own->runners, on);
    return on;
}

static bool share_account(const errand *a, const errand *b) {
    return a->planned->k == b->planned->k && a->planned->on == b->planned->on;
}

/* Those behind an endless loop are dropped even if they have run, so it is of no consequence how
 * early this is known. It needs the lock. */
static bool follows_endless(const simulation *work, size_t index) {
    const errand *all = work->errands.items;
    for (size_t i = 0; work->has_endless && i < index; i++)
        if (all[i].is_done && all[i].is_endless && share_account(&all[i], &all[index]))
            return !all[index].planned->skip;
    return false;
}

static void drop(const simulation *work, errand *e) {
    trial_free(&e->t);
    e->t = trial_new(work->s->settings, e->planned->on, NULL, &e->item->c, e->planned->k);
    e->t.r.position = e->position;
    e->was_run = true;
    text_clear(&e->output);
    text_clear(&e->problem);
    result_set(&e->t.r, STATUS_SKIP, CAUSE_DROPPED, "dropped, for an earlier case did not end");
}

/* Sets the result of an errand that is not to run. The large cases that have steps of their own
 * leave at least half of the total to the others. */
static bool is_left_out(const simulation *work, size_t index, result *r) {
    const errand *all = work->errands.items, *own = &all[index];
    uint64_t spent = 0, apart = 0, total = own->planned->allowance.total_steps;
    int cut = 0;
    for (size_t i = 0; i + WINDOW <= index; i++) {
        if (!share_account(&all[i], own) || !all[i].steps)
            continue;
        *(all[i].planned->allowance.total_steps ? &spent : &apart) += all[i].steps;
        cut = all[i].was_cut_short && all[i].planned->allowance.is_shallow ? cut + 1 : 0;
    }
    if (own->planned->skip)
        result_set(r, STATUS_SKIP, own->planned->skip_cause, "%s", own->planned->skip);
    else if (all[own->builder].did_not_build)
        result_set(r, STATUS_SKIP, CAUSE_DROPPED, "it did not build");
    else if (total && (spent + MIN(apart, total / 2) >= total || cut >= MOST_CUT_IN_A_ROW))
        result_set(r, STATUS_SKIP, CAUSE_BUDGET, "%s", BEYOND_BUDGET);
    return r->reason.length;
}

static void run_errand(errand_thread *own, size_t index) {
    errand *e = &own->work->errands.items[index];
    const run_settings *settings = own->work->s->settings;
    trial *t = &e->t;
    *t = trial_new(settings, e->planned->on, &own->w, &e->item->c, e->planned->k);
    t->r.position = e->position;
    t->simulation.allowance = e->planned->allowance;
    e->was_run = true;
    if (is_left_out(own->work, index, &t->r))
        return;
    t->on = runner_for_kernel(runner_like(own, e->planned->on), e->planned->k);
    workload_select(&own->w, &e->item->c, &e->item->pins);
    trial_check(t);
    if (settings->dump_folder && settings->dump_all)
        trial_dump(t);
    if (workload_problem(&own->w))
        text_append(&e->problem, workload_problem(&own->w));
    if (settings->verbose)
        text_append(&e->output, text_string(&t->on->worker.output));
    e->steps = t->simulation.steps;
    e->was_cut_short = t->simulation.was_cut_short;
    e->did_not_build = t->r.status == STATUS_BUILD_ERROR;
    e->is_endless = t->r.status == STATUS_TIMEOUT && !t->r.cause.place;
    free(t->setup);
    t->setup = NULL;
    t->on = e->planned->on;
}

static bool may_begin(const simulation *work, size_t index) {
    size_t builder = work->errands.items[index].builder;
    return index < work->settled + WINDOW &&
           (builder == index || work->errands.items[builder].is_done);
}

static void *take_errands(void *item) {
    errand_thread *own = item;
    simulation *work = own->work;
    parallel_keep_to_thread(true);
    workload_init(&own->w);
    pthread_mutex_lock(&work->lock);
    while (work->begun < work->errands.count) {
        size_t index = work->begun++;
        while (!may_begin(work, index))
            pthread_cond_wait(&work->progress, &work->lock);
        bool is_late = work->deadline_ns > 0 && index > 0 && clock_ns() > work->deadline_ns;
        if (!work->is_cancelled && !is_late && !follows_endless(work, index)) {
            pthread_mutex_unlock(&work->lock);
            run_errand(own, index);
            pthread_mutex_lock(&work->lock);
        }
        work->errands.items[index].is_done = true;
        work->has_endless |= work->errands.items[index].is_endless;
        while (work->settled < work->errands.count && work->errands.items[work->settled].is_done)
            work->settled++;
        pthread_cond_broadcast(&work->progress);
    }
    pthread_mutex_unlock(&work->lock);
    FOR_EACH (on, own->runners)
        runner_free(on);
    free(own->runners.items);
    workload_free(&own->w);
    parallel_keep_to_thread(false);
    return NULL;
}

static void *run_threads(void *context) {
    simulation *work = context;
    errand_thread threads[WINDOW];
    size_t count = MIN(MIN((size_t)parallel_thread_count(), WINDOW), work->errands.count);
    for (size_t i = 0; i < count; i++)
        threads[i] = (errand_thread){.work = work};
    threads_for_each(threads, count, sizeof(errand_thread), take_errands);
    return NULL;
}

static int by_rank(const void *a, const void *b) {
    const errand *x = a, *y = b;
    size_t first = x->planned->allowance.rank, second = y->planned->allowance.rank;
    return first != second ? (first > second) - (first < second)
                           : (x->position > y->position) - (x->position < y->position);
}

static void find_builders(simulation *work) {
    errand *all = work->errands.items;
    for (size_t i = 0; i < work->errands.count; i++) {
        all[i].builder = i;
        for (size_t j = 0; j < i && all[i].builder == i && !all[i].planned->skip; j++)
            if (all[j].builder == j && !all[j].planned->skip && share_account(&all[i], &all[j]) &&
                digest_equal(all[i].planned->build, all[j].planned->build))
                all[i].builder = j;
    }
}

simulation *simulation_new(session *s, const plan *p, size_t first, double deadline_ns) {
    simulation work = {.s = s,
                       .deadline_ns = deadline_ns,
                       .end_position = s->positions,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .progress = PTHREAD_COND_INITIALIZER};
    for (size_t i = first; i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        for (const task *t = item->tasks.items; t < item->tasks.items + item->tasks.count; t++) {
            int64_t position = work.end_position++;
            if (t->on->info.is_simulated && !(s->done && s->done[position]))
                ARRAY_PUSH(&work.errands,
                           (errand){.item = item, .planned = t, .position = position});
        }
    }
    if (!work.errands.count)
        return NULL;
    qsort(work.errands.items, work.errands.count, sizeof(errand), by_rank);
    find_builders(&work);
    FOR_EACH (e, work.errands) /* so that the threads only look it up */
        runner_for_kernel(e.planned->on, e.planned->k);
    simulation *kept = xmalloc(sizeof(*kept));
    *kept = work;
    return kept;
}

void simulation_start(simulation *work) {
    if (!work || work->is_started)
        return;
    work->is_started = true;
    work->has_foreman = pthread_create(&work->foreman, NULL, run_threads, work) == 0;
    if (!work->has_foreman)
        run_threads(work);
}

static void record(session *s, errand *e) {
    trial *t = &e->t;
    const simulated_trial *state = &t->simulation;
    kernel_record *history = session_record_of(s, t->r.k, t->on);
    text_clear(&t->on->worker.output);
    text_append(&t->on->worker.output, text_string(&e->output));
    session_pool_bias(history, t);
    int64_t id = session_record(s, t);
    bool is_cut = state->was_cut_short && t->r.cause.kind == CAUSE_BUDGET;
    if ((is_cut || (t->r.status == STATUS_PASS && !state->ran_ends)) &&
        !state->allowance.is_beside_device)
        ARRAY_PUSH(&history->efforts, (case_effort){t->r.c, id, state->first_steps, is_cut});
    if (e->problem.length) {
        session_note(s, NOTE_PROBLEM, NULL, NULL, "%s", e->problem.data);
        s->halted = true;
    }
}

void simulation_finish(simulation *work) {
    if (!work)
        return;
    session *s = work->s;
    for (size_t i = 0; i < work->errands.count; i++) {
        errand *e = &work->errands.items[i];
        bool stops = session_should_stop(s);
        pthread_mutex_lock(&work->lock);
        work->is_cancelled |= stops;
        pthread_mutex_unlock(&work->lock);
        simulation_start(work);
        if (!stops)
            session_tell_progress(s, i, work->errands.count, &e->item->c);
        pthread_mutex_lock(&work->lock);
        while (!e->is_done)
            pthread_cond_wait(&work->progress, &work->lock);
        bool is_dropped = follows_endless(work, i);
        pthread_mutex_unlock(&work->lock);
        if (is_dropped)
            drop(work, e);
        if (e->was_run && !stops)
            record(s, e);
        trial_free(&e->t);
        text_free(&e->output);
        text_free(&e->problem);
    }
    if (work->has_foreman)
        pthread_join(work->foreman, NULL);
    s->positions = MAX(s->positions, work->end_position);
    free(work->errands.items);
    free(work);
}
