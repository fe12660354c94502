#include "harness/commands/check.h"

#include "base/clock.h"
#include "harness/commands/answers.h"
#include "harness/commands/check_gaps.h"
#include "harness/commands/check_simulation.h"
#include "harness/commands/described_cases.h"
#include "harness/commands/problem_cases.h"

#include <stdlib.h>

typedef struct {
    const check_request *request;
    sweep_points points;
    execution e;
    plan p;
    plan leftovers; /* what falls to the simulator after all */
    unsampled_list unsampled;
    double started_ns;
} checking;

check_effort check_depth_effort(check_depth depth) {
    return depth == DEPTH_THOROUGH ? EFFORT_THOROUGH
           : depth == DEPTH_QUICK  ? EFFORT_QUICK
                                   : EFFORT_NORMAL;
}

/* Whether no other device has said what the kernel's cases leave out, or will. */
static bool speaks_for_kernel(const checking *r, const kernel *k, const runner *on) {
    if (on->tool || !on->info.is_simulated)
        return !on->tool;
    FOR_EACH (item, r->p.items)
        FOR_EACH (t, item->tasks)
            if (t.k == k && !t.skip)
                return false;
    return true;
}

/* What the generator has made for one kernel on one device. */
typedef struct {
    case_list cases, past_caps;
    string_list remarks;
    string_list barren; /* why a point of the sweep has no case there */
} generated;

static bool generate_point(checking *r, const sweep_point *point, shape_request wanted,
                           uint64_t seed, generated *out, tl_error *err) {
    arena *pool = &r->e.out->pool;
    const kernel *k = wanted.k;
    text notes = {0};
    if (!described_fixed_part(&point->cases, k, seed, &wanted.fixed, &wanted.dtypes, err))
        return false;
    wanted.fixed.options.unaligned = r->request->unaligned;
    wanted.past_caps =
        wanted.device->is_simulated && !op_is_problem(k->op) ? &out->past_caps : NULL;
    bool ok = op_is_problem(k->op)
                  ? problem_check_cases(pool, &point->cases, &wanted, &out->cases, &notes, err)
                  : shapes_generate(&wanted, &out->cases, &notes, err);
    const char *remark = string_trim(pool, text_string(&notes), notes.length);
    text_free(&notes);
    if (*remark && string_list_find(&out->remarks, remark) < 0)
        ARENA_PUSH(pool, &out->remarks, remark);
    if (ok || err->kind != ERROR_UNSUPPORTED)
        return ok || sweep_point_blame(point, err);
    ARENA_PUSH(pool, &out->barren,
               arena_format(pool, "%s%s%s", point->name, *point->name ? ": " : "", err->message));
    return true;
}

static void note_generated(checking *r, const kernel *k, const runner *on, const generated *made) {
    bool has_none = made->barren.count == r->points.count;
    if (!has_none)
        check_note_gaps(&r->e, r->request, k, on);
    FOR_EACH (why, made->barren)
        ARRAY_PUSH(&r->e.notes, has_none
                                    ? (early_note){NOTE_UNAVAILABLE,
                                                   arena_format(&r->e.out->pool, "%s on %s: %s",
                                                                k->name, on->id, why),
                                                   k, NULL}
                                    : (early_note){NOTE_UNCOVERED, why, k, on});
    FOR_EACH (remark, made->remarks)
        ARRAY_PUSH(&r->e.notes, (early_note){NOTE_UNCOVERED, remark, k, on});
}

static bool plan_kernel(checking *r, const kernel *k, runner *on, check_effort effort,
                        uint64_t seed, tl_error *err) {
    const shape_request wanted = {.k = k,
                                  .device = &on->info,
                                  .patterns = r->request->cases.patterns,
                                  .effort = on->tool ? EFFORT_SANITIZE : effort};
    generated made = {0};
    bool ok = true;
    FOR_EACH (point, r->points)
        ok = ok && generate_point(r, &point, wanted, seed, &made, err);
    if (effort != EFFORT_RANDOM && speaks_for_kernel(r, k, on))
        note_generated(r, k, on, &made);
    if (ok && on->info.is_simulated)
        return check_plan_simulation(&r->e, &r->p,
                                     (unsampled_cases){k, on, effort, made.cases, made.past_caps},
                                     &r->unsampled, err);
    for (size_t i = 0; ok && i < made.cases.count; i++)
        ok = plan_add(&r->p, &made.cases.items[i], k, on, err);
    free(made.past_caps.items);
    free(made.cases.items);
    return ok;
}

static bool plan_all(checking *r, check_effort effort, uint64_t seed, tl_error *err) {
    for (size_t i = 0; i < r->e.named.count; i++) {
        for (size_t j = 0; j < r->e.devices.runners.count; j++) {
            runner *on = r->e.devices.runners.items[j];
            if (kernel_runs_on(r->e.named.items[i], &on->info) &&
                !(on->tool && effort == EFFORT_RANDOM) &&
                !plan_kernel(r, r->e.named.items[i], on, effort, seed, err))
                return false;
        }
    }
    return true;
}

static void draw_until(checking *r, session *s, double deadline_ns) {
    for (uint64_t batch_number = 1; clock_ns() < deadline_ns && !session_should_stop(s);
         batch_number++) {
        size_t first = r->p.items.count, ran = s->passed + s->failed;
        tl_error err;
        if (!plan_all(r, EFFORT_RANDOM, op_mix(r->e.settings.seed, batch_number) >> 32, &err)) {
            session_note(s, NOTE_PROBLEM, NULL, NULL, "%s", err.message);
            return;
        }
        session_execute(s, &r->p, first, deadline_ns);
        if (s->passed + s->failed == ran) /* every kernel has been dropped */
            return;
    }
}

/* A fault of a shape must not pass for a weakness on an advisory pattern. So each shape that was
 * wrong on one runs again with plain inputs. Declined cases get their further tries here too. */
static void recheck_excused_shapes(checking *r, session *s) {
    size_t first = r->p.items.count;
    for (size_t i = 0; i < s->records.count; i++) {
        const kernel_record *t = s->records.items[i];
        for (size_t j = 0; j < t->skips.count; j++) {
            test_case plain = *t->skips.items[j].result.c;
            tl_error ignored; /* the case was planned once before */
            plain.pattern = (op_pattern)__builtin_ctz(plain.op->def->patterns);
            if (t->skips.items[j].result.cause.kind == CAUSE_ADVISORY &&
                case_complete(&plain, &ignored))
                plan_add(&r->p, &plain, t->k, t->on, &ignored);
        }
    }
    session_plan_for_declines(s, &r->p);
    session_execute(s, &r->p, first, 0);
}

static void run_further_cases(void *context, session *s) {
    checking *r = context;
    check_plan_leftovers(s, &r->leftovers, &r->unsampled);
    session_execute(s, &r->leftovers, 0, 0);
    if (r->request->duration_s > 0)
        draw_until(r, s, r->started_ns + r->request->duration_s * 1e9);
    recheck_excused_shapes(r, s);
    check_note_simulation(&r->e, s, &r->unsampled);
}

static void plan_and_check(checking *r) {
    execution *e = &r->e;
    tl_error err;
    r->started_ns = clock_ns();
    e->choice.adds_simulator = !e->settings.omits_simulator;
    execution_open_devices(e, &e->named);
    r->p = plan_new(&e->settings);
    r->leftovers = plan_new(&e->settings);
    if (plan_all(r, check_depth_effort(r->request->depth), e->settings.seed, &err)) {
        e->settings.dump_all = r->p.items.count == 1;
        execution_perform_plan(e, &r->p, run_further_cases, r);
    } else {
        outcome_fail(e->out, EXIT_USAGE, &err);
    }
    if (e->out->kind == OUTCOME_PREVIEW)
        e->out->preview.is_generated = true;
    plan_free(&r->p);
    plan_free(&r->leftovers);
    check_free_unsampled(&r->unsampled);
}

/* The card becomes an override, so that results keep it. */
static check_request with_card(arena *pool, check_request request) {
    static const char *SIMULATOR[] = {"sim"};
    string_list overrides = {0};
    FOR_EACH (word, request.kernels.overrides)
        ARENA_PUSH(pool, &overrides, word);
    ARENA_PUSH(pool, &overrides, arena_format(pool, TRITON_ARCH "=%s", request.arch));
    request.kernels.overrides = overrides;
    request.how.where = (device_request){.backends = {.items = SIMULATOR, .count = 1}};
    return request;
}

static bool prepare(checking *r, tl_error *err) {
    const check_request *request = r->request;
    const case_request *cases = &request->cases;
    execution *e = &r->e;
    destinations_add_inputs(&e->out->pool, &e->out->places, &request->kernels.files);
    if (!execution_configure(e, &request->how, &(times_request){.skipped = true}, cases->seed,
                             err) ||
        !answers_or_kernels_load(e, &request->kernels, cases, err))
        return false;
    e->is_dry = request->dry_run;
    e->settings.sanitize = request->sanitize;
    e->settings.strict |= cases->patterns != 0;
    e->settings.named =
        (named_things){.kernels = e->named, .dtypes = cases->dtypes, .patterns = cases->patterns};
    return sweep_points_of(&e->out->pool, cases, &r->points, err) &&
           described_suit(&r->points, &e->named, err) &&
           request_check_time("duration", request->duration_s, err);
}

command_outcome command_check(const check_request *request) {
    command_outcome out = outcome_new(&request->common);
    checking r = {.request = request, .e = execution_new(RUN_KIND_CHECK, &request->common, &out)};
    const check_request for_card = request->arch ? with_card(&out.pool, *request) : *request;
    tl_error err;
    r.request = &for_card;
    if (prepare(&r, &err))
        plan_and_check(&r);
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    execution_free(&r.e);
    return out;
}

command_outcome check_variant(const run_settings *like, const kernel *k, dtype type,
                              const char *device_id) {
    const check_request request = {
        .common = {.database = like->database, .origin = like->command, .listener = like->listener},
        .cases.dtypes = 1U << type};
    command_outcome out = outcome_new(&request.common);
    checking r = {.request = &request, .e = execution_new(RUN_KIND_CHECK, &request.common, &out)};
    r.e.settings.seed = like->seed;
    r.e.settings.timeout_s = like->timeout_s;
    r.e.settings.strict = like->strict;
    r.e.settings.omits_simulator = like->omits_simulator;
    r.e.settings.fail_fast = true;
    r.e.choice.devices = (string_list){.items = &device_id, .count = 1};
    ARRAY_PUSH(&r.e.named, k);
    ARENA_PUSH(&out.pool, &r.points, (sweep_point){request.cases, ""});
    plan_and_check(&r);
    execution_free(&r.e);
    return out;
}
