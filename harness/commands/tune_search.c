#include "harness/commands/tune_search.h"

#include "base/clock.h"
#include "base/parallel.h"
#include "harness/engine/precompile.h"
#include "harness/load/kernel_load.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_BATCH = 4, MOST_BATCH = 16, FINALISTS = 3 };
/* One sample says little, so timing ends with it only for a candidate that is far behind. That one
 * can still win, should the faster ones prove wrong. */
static const double DROP_FACTOR = 2;
/* A gain below this may be noise, and is not worth leaving the default for. */
static const double LEAST_GAIN = 0.01;
/* Reading headers that `require` rules out may go on for this long past the deadline. */
static const double GRACE_NS = 2e9;

const stored_result *search_read_result(session *s, arena *pool, const candidate *one) {
    const stored_run *run = s->lost ? NULL : store_read_result(s->db, pool, one->id, &s->why_lost);
    s->lost = !run || !run->results.count;
    return s->lost ? NULL : run->results.items[0];
}

static double stored_time(session *s, const candidate *one) {
    arena pool = {0};
    const stored_result *row = search_read_result(s, &pool, one);
    double ns = row ? row->median_ns : NAN;
    arena_free(&pool);
    return ns;
}

static void candidate_free(candidate *one) {
    arena_free(&one->pool);
    free(one);
}

/* Adds the point to the batch, unless `require` rules it out or its header cannot be worked out. */
static void offer(search *tuning, session *s, uint64_t point, plan *next) {
    candidate *one = xcalloc(1, sizeof(*one));
    string_list settings = {0};
    tl_error err;
    space_settings(&tuning->all, point, &settings);
    one->point = point;
    one->k = kernel_variant(&one->pool, tuning->k, &settings, &err);
    if (one->k && kernel_admits(one->k, &tuning->item.c, &tuning->on->info, &err) &&
        plan_add(next, &tuning->item.c, one->k, tuning->on, &err)) {
        ARRAY_PUSH(&tuning->tried, one);
    } else {
        text words = {0};
        for (size_t i = 0; i < settings.count; i++)
            text_printf(&words, "%s%s", i ? " " : "", settings.items[i]);
        if (err.kind != ERROR_UNSUPPORTED)
            session_note(s, NOTE_TUNING, tuning->k, tuning->on, "%s: %s", words.data, err.message);
        tuning->ruled_out++;
        text_free(&words);
        candidate_free(one);
    }
    free(settings.items);
}

static int by_time(const void *first, const void *second) {
    const candidate *a = *(candidate *const *)first, *b = *(candidate *const *)second;
    double x = a->ns * (a->point ? 1 : 1 - LEAST_GAIN), y = b->ns * (b->point ? 1 : 1 - LEAST_GAIN);
    return (x > y) - (x < y);
}

static void sort_first(search *tuning, size_t count) {
    if (count)
        qsort(tuning->ranked.items, count, sizeof(candidate *), by_time);
}

static void try_task(search *tuning, session *s, candidate *one, const task *planned) {
    trial t = trial_new(s->settings, tuning->on, s->w, &tuning->item.c, one->k), *alone = &t;
    t.r.position = session_take_position(s);
    if (planned->skip)
        result_set(&t.r, STATUS_SKIP, planned->skip_cause, "%s", planned->skip);
    else
        trial_check(&t);
    t.hopeless_ns = tuning->ranked.count ? DROP_FACTOR * tuning->ranked.items[0]->ns : 0;
    if (t.r.status == STATUS_PASS)
        trials_time_next(&alone, 1);
    if (t.r.status == STATUS_PASS && t.hopeless_ns > 0 && t.r.time.count == 1)
        t.r.cause.kind = CAUSE_SLOW;
    one->id = session_record(s, &t);
    if (t.r.status == STATUS_PASS && t.r.time.count) {
        one->ns = stored_time(s, one);
        one->timed = (timed_result){&tuning->item, one->k,      tuning->on,     one->id,
                                    t.verified,    t.launch_ns, .passing = true};
        ARRAY_PUSH(&tuning->ranked, one);
        sort_first(tuning, tuning->ranked.count);
    }
    trial_free(&t);
}

static void try_batch(search *tuning, session *s, const plan *next, size_t first,
                      double deadline_ns) {
    precompile(next, 0);
    for (size_t i = 0; i < next->items.count; i++) {
        const plan_item *item = next->items.items[i];
        if (!first || !digest_equal(item->key, tuning->item.key)) {
            tuning->item.key = item->key;
            tuning->item.pins = item->pins;
            workload_select(s->w, &tuning->item.c, &tuning->item.pins);
        }
        for (const task *t = item->tasks.items; t < item->tasks.items + item->tasks.count; t++) {
            if (session_should_stop(s) || (tuning->ranked.count && clock_ns() > deadline_ns))
                return;
            size_t at = first;
            while (tuning->tried.items[at]->k != t->k)
                at++;
            session_tell_progress(s, at, (size_t)(tuning->all.size - tuning->ruled_out),
                                  &tuning->item.c);
            try_task(tuning, s, tuning->tried.items[at], t);
        }
    }
}

/* The best of many noisy times is partly luck, so the leaders and the default are timed again. */
static void run_final(search *tuning, session *s) {
    size_t count = MIN(tuning->ranked.count, FINALISTS), kept = 0;
    for (size_t i = count; i < tuning->ranked.count; i++) {
        candidate *one = tuning->ranked.items[i];
        if (!one->point) {
            tuning->ranked.items[i] = tuning->ranked.items[count];
            tuning->ranked.items[count++] = one;
        }
    }
    s->timed.count = 0;
    for (size_t i = 0; count > 1 && i < count; i++)
        ARRAY_PUSH(&s->timed, tuning->ranked.items[i]->timed);
    if (s->timed.count)
        session_repeat(s);
    for (size_t i = 0; i < tuning->ranked.count; i++) {
        candidate *one = tuning->ranked.items[i];
        one->ns = i < count ? stored_time(s, one) : one->ns;
        if (!isnan(one->ns))
            tuning->ranked.items[kept++] = one;
    }
    count -= tuning->ranked.count - kept;
    tuning->ranked.count = kept;
    sort_first(tuning, count);
}

void search_run(search *tuning, session *s, double deadline_ns) {
    size_t batch_size = (size_t)MIN(MAX(parallel_thread_count(), LEAST_BATCH), MOST_BATCH);
    tour order = tour_new(&tuning->all);
    bool more = true;
    while (more && !session_should_stop(s)) {
        plan next = plan_new(s->settings);
        size_t first = tuning->tried.count;
        uint64_t best = tuning->ranked.count ? tuning->ranked.items[0]->point : 0, point = 0;
        double last_offer_ns = MAX(deadline_ns, clock_ns()) + GRACE_NS;
        next.compiles_early = true;
        while (tuning->tried.count < first + batch_size && clock_ns() < last_offer_ns &&
               (more = tour_next(&order, best, &point)))
            offer(tuning, s, point, &next);
        try_batch(tuning, s, &next, first, deadline_ns);
        plan_free(&next);
        session_check_workload(s);
        more &= clock_ns() < deadline_ns;
    }
    tour_free(&order);
    run_final(tuning, s);
}

void search_free(search *tuning) {
    for (size_t i = 0; i < tuning->tried.count; i++)
        candidate_free(tuning->tried.items[i]);
    free(tuning->tried.items);
    free(tuning->ranked.items);
}
