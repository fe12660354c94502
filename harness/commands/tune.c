#include "harness/commands/tune.h"

#include "base/clock.h"
#include "harness/commands/full_check.h"
#include "harness/commands/selection.h"
#include "harness/commands/tune_search.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_BUDGET_S = 60, MOST_CHECKS = 8, FINAL_ROUNDS = 3 };

typedef struct {
    execution e;
    selection chosen;
    double budget_s;
    ARRAY(search) searches;
    full_check_list checks;
} tuner;

static full_check check_fully(tuner *r, const search *tuning, const kernel *variant, bool is_kept) {
    return full_check_make(&r->checks, &r->e.settings, variant, tuning->item.c.dtype, tuning->on,
                           is_kept);
}

static void reject(session *s, const search *tuning, const candidate *one, const full_check *v) {
    result loser = result_new(&tuning->item.c, one->k, &tuning->on->info);
    result_set(&loser, v->failed ? STATUS_FAIL : STATUS_SKIP, CAUSE_CHECK, "it %s", v->summary);
    session_overturn(s, tuning->on, one->id, STATUS_PASS, &loser);
    result_free(&loser);
}

/* The fastest candidate that passes the full check wins. After many failures, only the default is
 * still tried. */
static bool store_winner(tuner *r, session *s, const search *tuning) {
    for (size_t i = 0; i < tuning->ranked.count && !session_should_stop(s); i++) {
        const candidate *one = tuning->ranked.items[i];
        if (i >= MOST_CHECKS && one->point)
            continue;
        full_check v = check_fully(r, tuning, one->k, true);
        if (v.passed) {
            s->lost = !store_set_winner(s->db, one->id, tuning->k->hash, v.summary, &s->why_lost);
            return true;
        }
        reject(s, tuning, one, &v);
    }
    return false;
}

/* NULL where `require` rules the defaults out for this case. */
static const candidate *default_candidate(const search *tuning) {
    const candidate *first = tuning->tried.count ? tuning->tried.items[0] : NULL;
    return first && !first->point && first->id ? first : NULL;
}

/* Makes a failure of the file as written, if it is wrong on this case or in a full check. By its
 * cause a later run knows that the winner stands for a wrong file. */
static void judge_defaults(tuner *r, session *s, const search *tuning) {
    const candidate *one = default_candidate(tuning);
    const stored_result *row = one ? search_read_result(s, &r->e.out->pool, one) : NULL;
    if (one && !row)
        return;
    trial t = trial_new(s->settings, tuning->on, s->w, &tuning->item.c, one ? one->k : tuning->k);
    full_check v = {.failed = row && result_failed(row)};
    if (v.failed) {
        result_set(&t.r, row->status, CAUSE_DEFAULTS, "%s", row->reason);
        text_append(&t.r.detail, row->detail);
    } else if ((v = check_fully(r, tuning, t.r.k, false)).failed) {
        result_set(&t.r, STATUS_FAIL, CAUSE_DEFAULTS, "it %s", v.summary);
    }
    if (v.failed && one) {
        session_overturn(s, tuning->on, one->id, row->status, &t.r);
    } else if (v.failed) {
        t.r.position = session_take_position(s);
        session_record(s, &t);
    } else if (!v.passed && one) {
        session_note(s, NOTE_PROBLEM, tuning->k, tuning->on, "with its own defaults, %s %s",
                     tuning->k->name, v.summary);
    }
    trial_free(&t);
}

/* Where there is a winner, only a failure of the defaults fails the run. */
static void pass_over_losers(session *s, const search *tuning) {
    FOR_EACH (one, tuning->tried)
        if (one->point && one->id)
            session_pass_over(s, one->k, tuning->on);
}

static void note_extent(session *s, const search *tuning, bool won, bool any_failed) {
    text shape = {0};
    uint64_t tried = 0;
    for (size_t i = 0; i < tuning->tried.count; i++)
        tried += tuning->tried.items[i]->id != 0;
    text_printf(&shape, "%s ", DTYPES[tuning->item.c.dtype].name);
    case_format_params(&tuning->item.c, ",", &shape);
    session_note(s, NOTE_TUNING, tuning->k, tuning->on,
                 "%s: %" PRIu64 " of %" PRIu64 " candidates tried, %" PRIu64
                 " ruled out by the header, %" PRIu64 " not reached",
                 shape.data, tried, tuning->all.size, tuning->ruled_out,
                 tuning->all.size - tried - tuning->ruled_out);
    if (!won && !any_failed && tried)
        session_note(s, NOTE_PROBLEM, tuning->k, tuning->on, "%s has no winner on %s for %s",
                     tuning->k->name, tuning->on->id, shape.data);
    text_free(&shape);
}

/* Each search gets an equal share of the time that is left. Checks are not counted. */
static void run_searches(void *context, session *s) {
    tuner *r = context;
    double left_ns = r->budget_s * 1e9;
    for (size_t i = 0; i < r->searches.count && !session_should_stop(s); i++) {
        search *tuning = &r->searches.items[i];
        size_t failed_before = s->failed;
        double started_ns = clock_ns();
        search_run(tuning, s, started_ns + left_ns / (double)(r->searches.count - i));
        left_ns -= clock_ns() - started_ns;
        bool won = store_winner(r, s, tuning);
        if (won)
            pass_over_losers(s, tuning);
        if (!session_should_stop(s))
            judge_defaults(r, s, tuning);
        note_extent(s, tuning, won, s->failed > failed_before);
    }
}

static bool is_planned(const tuner *r, const search *tuning) {
    for (const search *other = r->searches.items; other < r->searches.items + r->searches.count;
         other++)
        if (other->k == tuning->k && other->on == tuning->on &&
            digest_equal(case_digest(&other->item.c), case_digest(&tuning->item.c)))
            return true;
    return false;
}

static void plan_searches(tuner *r, const kernel *k, const space *all) {
    for (size_t i = 0; i < r->chosen.cases.count; i++) {
        const test_case *c = &r->chosen.cases.items[i];
        for (size_t j = 0; c->op == k->op && case_is_timed(c) && j < r->e.devices.runners.count;
             j++) {
            search tuning = {
                .k = k, .all = *all, .on = r->e.devices.runners.items[j], .item.c = *c};
            if (k->dtypes >> c->dtype & 1 && kernel_runs_on(k, &tuning.on->info) &&
                !is_planned(r, &tuning))
                ARRAY_PUSH(&r->searches, tuning);
        }
    }
}

static void plan_and_tune(tuner *r) {
    execution *e = &r->e;
    space *spaces = arena_alloc(&e->out->pool, e->named.count, sizeof(space));
    tl_error err;
    for (size_t i = 0; i < e->named.count; i++) {
        if (!space_read(&e->out->pool, e->named.items[i], &spaces[i], &err)) {
            outcome_fail(e->out, EXIT_USAGE, &err);
            return;
        }
    }
    execution_open_devices(e, &e->named);
    for (size_t i = 0; i < e->named.count; i++)
        plan_searches(r, e->named.items[i], &spaces[i]);
    execution_perform(e, run_searches, r);
}

static bool check_some_are_timed(const case_list *cases, tl_error *err) {
    for (size_t i = 0; i < cases->count; i++)
        if (case_is_timed(&cases->items[i]) || cases->items[i].options.untimed)
            return true;
    return !cases->count || error_set(err, "a case with a size of 0 has no time to tune");
}

command_outcome command_tune(const tune_request *request) {
    const times_request times = {.cache = request->cache, .rounds = FINAL_ROUNDS};
    command_outcome out = outcome_new(&request->common);
    tuner r = {.e = execution_new(RUN_KIND_TUNE, &request->common, &out),
               .budget_s = request->budget_s > 0 ? request->budget_s : DEFAULT_BUDGET_S};
    tl_error err;
    selection_add_inputs(&out.pool, &request->what, &out.places);
    if ((request->what.kernels.files.count ||
         error_set(&err, "say which kernel to tune; see `tlbench tune --help`")) &&
        request_check_time("budget", request->budget_s, &err) &&
        execution_configure(&r.e, &request->how, &times, request->what.cases.seed, &err) &&
        (!device_choice_names_simulator(&r.e.choice) ||
         error_set(&err, "the simulator gives no times, so nothing can be tuned on it")) &&
        selection_make(&r.e, &request->what, &r.chosen, &err) &&
        check_some_are_timed(&r.chosen.cases, &err))
        plan_and_tune(&r);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    for (size_t i = 0; i < r.searches.count; i++)
        search_free(&r.searches.items[i]);
    execution_free(&r.e);
    selection_free(&r.chosen);
    free(r.searches.items);
    free(r.checks.items);
    return out;
}
