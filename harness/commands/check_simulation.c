#include "harness/commands/check_simulation.h"

#include "harness/cases/hazard_sample.h"

#include <stdlib.h>
#include <string.h>

/* For one kernel on one simulated device. */
typedef struct {
    size_t sample, builds; /* the cases that get every launch, and the builds among them */
    double case_steps, total_steps;
} simulation_level;

static const simulation_level ALONE[] = {[EFFORT_QUICK] = {12, 3, 1e6, 4e7},
                                         [EFFORT_NORMAL] = {24, 6, 5e6, 2.4e8},
                                         [EFFORT_THOROUGH] = {400, 48, 5e7, 4e9},
                                         [EFFORT_RANDOM] = {16, 4, 5e6, 1e8}};
static const simulation_level BESIDE[] = {[EFFORT_QUICK] = {10, 2, 3e5, 4e6},
                                          [EFFORT_NORMAL] = {24, 4, 4e5, 1.2e7},
                                          [EFFORT_THOROUGH] = {200, 48, 1e7, 1e9},
                                          [EFFORT_RANDOM] = {8, 2, 1e6, 1e7}};

enum { MANY_TILES_SHARE = 4 }; /* of a case's steps */

bool check_is_simulated(const execution *e, const kernel *k) {
    FOR_EACH (on, e->devices.runners)
        if (on->info.is_simulated && kernel_runs_on(k, &on->info))
            return true;
    return false;
}

static bool has_task(const plan *p, const kernel *k, bool simulated, const runner *besides) {
    FOR_EACH (item, p->items)
        FOR_EACH (t, item->tasks)
            if (t.k == k && !t.skip && !t.on->tool && t.on->info.is_simulated == simulated &&
                t.on != besides)
                return true;
    return false;
}

/* Adds the first `count` cases. Those after `deep` are shallow. */
static bool plan_cases(plan *p, const unsampled_cases *all, size_t count, size_t deep,
                       simulation_level level, tl_error *err) {
    double total = MAX(level.total_steps, (double)steps_of_timeout(p->settings));
    bool ok = true;
    p->allowance.total_steps = (uint64_t)total;
    p->allowance.most_steps = (uint64_t)MAX(level.case_steps, total / (double)MAX(count, 1));
    for (size_t i = 0; ok && i < count; i++) {
        p->allowance.rank = i;
        p->allowance.is_shallow = i >= deep;
        ok = plan_add(p, &all->cases.items[i], all->k, all->on, err);
    }
    p->allowance.is_shallow = true; /* for the cases that a check adds later */
    return ok;
}

static case_list take_far_cases(case_list *cases) {
    case_list taken = {0};
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        if (cases->items[i].options.ends)
            ARRAY_PUSH(&taken, cases->items[i]);
        else
            cases->items[kept++] = cases->items[i];
    }
    cases->count = kept;
    return taken;
}

/* They are few, so each has an allowance that the other cases cannot use up. Frees them. */
static bool plan_apart(plan *p, const unsampled_cases *all, case_list cases, size_t rank,
                       double steps, tl_error *err) {
    step_allowance usual = p->allowance;
    bool ok = true;
    p->allowance.most_steps = (uint64_t)steps;
    p->allowance.total_steps = 0;
    p->allowance.rank = rank;
    for (size_t i = 0; ok && i < cases.count; i++)
        ok = plan_add(p, &cases.items[i], all->k, all->on, err);
    p->allowance = usual;
    free(cases.items);
    return ok;
}

bool check_plan_simulation(const execution *e, plan *p, unsampled_cases all, unsampled_list *left,
                           tl_error *err) {
    bool is_beside = has_task(p, all.k, false, NULL);
    bool takes_sample = is_beside && !device_choice_names(&e->choice, all.on->info.backend);
    simulation_level level = (takes_sample ? BESIDE : ALONE)[all.effort];
    bool adds_only_width = has_task(p, all.k, true, all.on);
    bool has_corners = !takes_sample && !adds_only_width && all.effort != EFFORT_QUICK;
    case_list far = take_far_cases(&all.cases);
    all.past_caps.count = has_corners ? all.past_caps.count : 0;
    far.count = adds_only_width ? 0 : far.count;
    if (takes_sample && adds_only_width) {
        level.sample /= 2;
        level.builds /= 2;
        level.total_steps /= 2;
    }
    const sample_request wanted = {all.k, &all.on->info, level.sample, level.builds,
                                   level.case_steps / 8};
    size_t chosen = hazard_sample_choose(&wanted, &all.cases);
    case_list spread = all.effort == EFFORT_RANDOM
                           ? (case_list){0}
                           : hazard_sample_take_several_groups(&wanted, &all.cases, chosen);
    case_list tiled =
        has_corners ? hazard_sample_take_many_tiles(&all.cases, chosen) : (case_list){0};
    size_t count = takes_sample ? chosen : all.cases.count;
    p->allowance = (step_allowance){.is_beside_device = is_beside};
    double steps = ALONE[all.effort].case_steps;
    /* These are among the others too, and a case keeps the allowance that it is first planned with.
     */
    p->allowance.is_shallow = true;
    bool ok = plan_apart(p, &all, all.past_caps, count,
                         MAX(STEPS_PAST_CAP, (double)steps_of_timeout(p->settings)), err);
    all.past_caps = (case_list){0};
    ok = ok && plan_cases(p, &all, count, chosen, level, err);
    double usual = (double)p->allowance.most_steps;
    ok &= plan_apart(p, &all, far, chosen, steps, err);
    ok &= plan_apart(p, &all, tiled, chosen, MAX(MANY_TILES_SHARE * steps, usual), err);
    p->allowance.is_shallow = false;
    ok &= plan_apart(p, &all, spread, chosen,
                     MAX((takes_sample ? 1 : MANY_TILES_SHARE) * steps, usual), err);
    p->allowance.is_shallow = true;
    if (count == all.cases.count || all.effort == EFFORT_RANDOM) {
        free(all.cases.items);
        return ok;
    }
    all.cases.count -= count;
    memmove(all.cases.items, all.cases.items + count, all.cases.count * sizeof(test_case));
    ARRAY_PUSH(left, all);
    return ok;
}

/* The dtypes that a real device has judged; all, if the kernel has failed anyway. */
static unsigned settled_dtypes(const session *s, const kernel *k) {
    unsigned dtypes = 0;
    FOR_EACH (history, s->records) {
        if (history->k != k)
            continue;
        if (history->failures)
            return ~0U;
        FOR_EACH (one, history->judged)
            dtypes |= history->on->info.is_simulated || history->on->tool ? 0 : 1U << one.c->dtype;
    }
    return dtypes;
}

void check_plan_leftovers(session *s, plan *p, unsampled_list *left) {
    for (unsampled_cases *rest = left->items; rest < left->items + left->count; rest++) {
        unsigned settled = settled_dtypes(s, rest->k);
        unsampled_cases due = {.k = rest->k, .on = rest->on};
        size_t kept = 0;
        tl_error err;
        for (size_t i = 0; i < rest->cases.count; i++) {
            if (settled >> rest->cases.items[i].dtype & 1)
                rest->cases.items[kept++] = rest->cases.items[i];
            else
                ARRAY_PUSH(&due.cases, rest->cases.items[i]);
        }
        rest->cases.count = kept;
        p->allowance = (step_allowance){0};
        if (!plan_cases(p, &due, due.cases.count, 0, ALONE[rest->effort], &err))
            session_note(s, NOTE_PROBLEM, NULL, NULL, "%s", err.message);
        free(due.cases.items);
    }
}

/* Why the simulator has not vouched for the kernel; NULL if it has. */
static const char *why_values_only(const session *s, const kernel *k) {
    const char *why = "the simulator had no case for it";
    bool has_judged = false;
    FOR_EACH (history, s->records) {
        if (history->k != k || !history->on->info.is_simulated)
            continue;
        has_judged |= history->judged.count > 0;
        FOR_EACH (skip, history->skips) {
            if (skip.result.cause.kind == CAUSE_UNSIMULATED)
                return skip.reason;
            why = skip.reason;
        }
    }
    return has_judged ? NULL : why;
}

static void note_values_only(const execution *e, session *s, const kernel *k) {
    const char *why = why_values_only(s, k);
    if (!check_is_simulated(e, k))
        session_note(s, NOTE_VALUES_ONLY, k, NULL,
                     "the simulator lacks a compiler for %s; `tlbench doctor` says what to install",
                     k->name);
    else if (why)
        session_note(s, NOTE_VALUES_ONLY, k, NULL, "%s", why);
}

void check_note_simulation(const execution *e, session *s, const unsampled_list *left) {
    if (session_should_stop(s))
        return;
    FOR_EACH (rest, *left)
        if (rest.cases.count)
            session_note(s, NOTE_SAMPLE, rest.k, rest.on,
                         "this is a sample, and --backend sim runs %zu more", rest.cases.count);
    FOR_EACH (k, e->named)
        if (device_choice_simulates(&e->choice, k))
            note_values_only(e, s, k);
}

void check_free_unsampled(unsampled_list *left) {
    FOR_EACH (rest, *left)
        free(rest.cases.items);
    free(left->items);
}
