/* Running a plan. All runners check a case at once; then they are timed, each with its card to
 * itself. */
#include "harness/engine/session.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/parallel.h"
#include "base/threads.h"
#include "harness/engine/defaults.h"
#include "harness/engine/dump.h"
#include "harness/engine/lookahead.h"
#include "harness/engine/precompile.h"
#include "harness/engine/simulation.h"
#include "harness/worker/card_lock.h"

#include <stdlib.h>

enum { MOST_CRASHES = 3, MOST_TIMEOUTS = 2 };
/* Beside a reference on all cores, a worker and its driver's threads wait milliseconds for one. */
enum { CORES_FOR_TIMING = 4 };

/* One runner's share of a plan item. */
typedef struct {
    session *s;
    const plan_item *item;
    runner *on;
    int64_t first_position;
    trial_list to_time;
} runner_work;

static void finish_trial(const runner_work *work, trial *t) {
    int64_t id = session_record(work->s, t);
    if (t->r.time.count && t->settings->rounds > 1)
        session_remember_timed(work->s, work->item, t, id);
    trial_free(t);
    free(t);
}

static void *check_in_own_runner(void *item) {
    trial_check(item);
    return NULL;
}

static void *prepare_in_own_runner(void *item) {
    trial *t = item;
    tl_error ignored; /* the check meets the same error, and reports it */
    runner_open(t->on, &ignored);
    return NULL;
}

/* Runs the case in several workers on the device at once, and keeps the worst result. */
static void check_in_crowd(trial *t, size_t count) {
    trial *crowd = xcalloc(count, sizeof(trial));
    crowd[0] = *t;
    for (size_t i = 1; i < count; i++)
        crowd[i] = trial_new(
            t->settings, runner_new(t->on->info.backend, t->on->info.index, t->on->options, NULL),
            t->w, t->r.c, t->r.k);
    threads_for_each(crowd, count, sizeof(trial), prepare_in_own_runner);
    threads_for_each(crowd, count, sizeof(trial), check_in_own_runner);
    *t = crowd[0];
    for (size_t i = 1; i < count; i++) {
        const result *other = &crowd[i].r;
        if (other->status != STATUS_PASS && !status_is_failure(t->r.status) &&
            other->status != t->r.status) {
            t->r.cause = other->cause;
            result_set(&t->r, other->status, other->cause.kind, "in worker %zu of %zu: %s", i + 1,
                       count, text_string(&other->reason));
            text_append(&t->r.detail, text_string(&other->detail));
        }
        runner_free(runner_of_device(crowd[i].on));
        trial_free(&crowd[i]);
    }
    free(crowd);
}

static void check_alone_or_in_crowd(trial *t) {
    if (t->r.c->options.workers > 1)
        check_in_crowd(t, (size_t)t->r.c->options.workers);
    else
        trial_check(t);
}

static void check_task(runner_work *work, const task *planned, trial *t) {
    kernel_record *history = session_record_of(work->s, planned->k, work->on);
    if (planned->skip)
        result_set(&t->r, STATUS_SKIP, planned->skip_cause, "%s", planned->skip);
    else if (history->crashes >= MOST_CRASHES || history->timeouts >= MOST_TIMEOUTS)
        result_set(&t->r, STATUS_SKIP, CAUSE_DROPPED, "dropped, for it kept %s",
                   history->crashes >= MOST_CRASHES ? "crashing" : "hanging");
    else if (!trial_fails_with_defaults(t))
        check_alone_or_in_crowd(t);
    session_pool_bias(history, t);
    if (t->settings->dump_folder && t->settings->dump_all)
        trial_dump(t);
}

static void *check_share(void *item) {
    runner_work *work = item;
    session *s = work->s;
    for (size_t i = 0; i < work->item->tasks.count && !session_should_stop(s); i++) {
        const task *planned = &work->item->tasks.items[i];
        if (planned->on != work->on || (s->done && s->done[work->first_position + (int64_t)i]))
            continue;
        trial *t = xmalloc(sizeof(*t));
        *t = trial_new(s->settings, work->on, s->w, &work->item->c, planned->k);
        t->r.position = work->first_position + (int64_t)i;
        check_task(work, planned, t);
        if (t->r.status == STATUS_PASS && s->settings->timed && case_is_timed(t->r.c))
            ARRAY_PUSH(&work->to_time, t);
        else
            finish_trial(work, t);
    }
    return NULL;
}

static void *time_share(void *item) {
    trial_list *trials = &(*(runner_work **)item)->to_time;
    for (size_t done = 0; done < trials->count;)
        done += calm_time_next(&(*(runner_work **)item)->s->calm, trials->items + done,
                               trials->count - done);
    return NULL;
}

/* Times a runner's share, and with it those of the later ones that are on other cards. */
static void time_at_once(runner_work *shares, size_t count) {
    ARRAY(runner_work *) together = {0};
    for (size_t i = 0; i < count; i++) {
        bool fits = shares[i].to_time.count;
        for (size_t j = 0; j < together.count; j++)
            fits &= cards_differ(&shares[i].on->info, &together.items[j]->on->info);
        if (fits)
            ARRAY_PUSH(&together, &shares[i]);
    }
    threads_for_each(together.items, together.count, sizeof(runner_work *), time_share);
    for (size_t i = 0; i < together.count; i++) {
        runner_work *work = together.items[i];
        for (size_t j = 0; j < work->to_time.count; j++) {
            trial *t = work->to_time.items[j];
            if (!status_is_failure(t->r.status) && !t->r.time.count)
                session_count_untimed(work->s, t->r.k, t->on, trial_why_untimed(t));
            finish_trial(work, t);
        }
        free(work->to_time.items);
        work->to_time = (trial_list){0};
    }
    free(together.items);
}

static bool is_worth_preparing(const plan_item *item) {
    bool runs = false;
    for (size_t i = 0; item && i < item->tasks.count; i++)
        runs |= !item->tasks.items[i].skip && !item->tasks.items[i].on->info.is_simulated;
    return runs && workload_is_costly(&item->c);
}

static workload *other_workload(session *s) {
    return &s->workloads[s->w == &s->workloads[0]];
}

/* Devices on the CPU go first, for the next case's reference may only run beside a GPU. */
static void time_shares(session *s, runner_work *shares, size_t count, const plan_item *next) {
    lookahead ahead = {0};
    for (size_t i = 0; i < count; i++)
        if (shares[i].on->info.on_cpu)
            time_at_once(&shares[i], 1);
    for (size_t i = 0; i < count; i++) {
        if (!shares[i].to_time.count)
            continue;
        if (!s->prepared && is_worth_preparing(next) &&
            next->host_bytes < host_available_memory() / 4) {
            workload_select(other_workload(s), &next->c, &next->pins);
            parallel_spare_cores(CORES_FOR_TIMING);
            lookahead_start(&ahead, other_workload(s));
            s->prepared = next;
        }
        time_at_once(&shares[i], count - i);
    }
    if (s->prepared)
        parallel_spare_cores(0);
    lookahead_wait(&ahead);
}

/* Each later case would likely fail the same way, and cannot make the run pass. */
void session_check_workload(session *s) {
    if (workload_problem(s->w)) {
        session_note(s, NOTE_PROBLEM, NULL, NULL, "%s", workload_problem(s->w));
        s->noted.misused |= s->w->why_broken.kind == ERROR_UNSTEADY;
        s->halted = true;
    }
}

static bool has_work_left(const session *s, const plan_item *item) {
    bool left = !s->done;
    for (size_t i = 0; i < item->tasks.count && !left; i++)
        left = !s->done[s->positions + (int64_t)i] && !item->tasks.items[i].skip;
    return left;
}

static void execute_item(session *s, const plan_item *item, const plan_item *next) {
    bool is_due = has_work_left(s, item);
    lookahead ahead = {0};
    ARRAY(runner_work) shares = {0};
    for (size_t i = 0; i < item->tasks.count; i++) {
        bool known = item->tasks.items[i].on->info.is_simulated;
        for (size_t j = 0; j < shares.count; j++)
            known |= shares.items[j].on == item->tasks.items[i].on;
        if (!known)
            ARRAY_PUSH(&shares, (runner_work){s, item, item->tasks.items[i].on, s->positions, {0}});
    }
    s->positions += (int64_t)item->tasks.count;
    if (s->prepared == item)
        s->w = other_workload(s);
    else
        workload_select(s->w, &item->c, &item->pins);
    s->prepared = NULL;
    if (is_due && is_worth_preparing(item))
        lookahead_start(&ahead, s->w);
    threads_for_each(shares.items, shares.count, sizeof(runner_work), check_share);
    lookahead_wait(&ahead);
    time_shares(s, shares.items, shares.count, next);
    session_check_workload(s);
    free(shares.items);
}

static bool has_real_device(const plan *p, size_t first) {
    for (size_t i = first; i < p->items.count; i++)
        FOR_EACH (t, p->items.items[i]->tasks)
            if (!t.on->info.is_simulated)
                return true;
    return false;
}

void session_execute(session *s, const plan *p, size_t first, double deadline_ns) {
    simulation *beside = simulation_new(s, p, first, deadline_ns);
    bool has_real_work = !beside || has_real_device(p, first);
    if (!s->settings->timed && !session_should_stop(s)) /* it would disturb the times */
        simulation_start(beside);
    precompile(p, first);
    for (size_t i = first; has_real_work && i < p->items.count && !session_should_stop(s); i++) {
        if (deadline_ns > 0 && clock_ns() > deadline_ns && s->passed + s->failed > 0)
            break;
        session_tell_progress(s, i, p->items.count, &p->items.items[i]->c);
        execute_item(s, p->items.items[i], i + 1 < p->items.count ? p->items.items[i + 1] : NULL);
    }
    simulation_finish(beside);
}
