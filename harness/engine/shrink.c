/* Shrinking a failure to the smallest case that fails in the same way. */
#include "harness/engine/session.h"

#include "base/clock.h"
#include "harness/cases/repair.h"
#include "harness/engine/dump.h"
#include "harness/model/case_strides.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CAUSES = 4, MOST_ATTEMPTS = 200, MOST_NEW_BUILDS = 4, MOST_CRASHES = 4 };
static const double MOST_NS = 5e9;
/* On the simulator steps stand for time, so that the smallest case is always the same. */
enum { MOST_STEPS = 40000000, STEPS_FOR_PREPARING = 20000 };

typedef struct {
    session *s;
    const kernel_record *history;
    const result_cause *cause;
    test_case best;
    repairer repair;
    int attempts, crashes;
    unsigned shrunk; /* the sizes whose search has come to its end */
    size_t most_functions;
    double deadline_ns;
    uint64_t steps;
} shrinker;

/* `most_steps` is for a simulated device; with 0 it gets what the reproducing command does. */
static trial run_case(const shrinker *h, const kernel *k, const test_case *c, uint64_t most_steps) {
    input_pins pins = {0};
    tl_error ignored; /* binding meets the same error, which then fails the trial */
    trial t = trial_new(h->s->settings, h->history->on, h->s->w, c, k);
    t.simulation.allowance.most_steps = most_steps;
    kernel_pins(k, c, &pins, &ignored);
    /* A failure of a user's op costs some 60 calls of its reference. */
    if (!c->op->own || !workload_holds(h->s->w, c, &pins))
        workload_select(h->s->w, c, &pins);
    trial_check(&t);
    return t;
}

static bool exhausted(const shrinker *h) {
    bool is_spent = h->history->on->info.is_simulated
                        ? h->steps > MOST_STEPS
                        : h->crashes >= MOST_CRASHES || clock_ns() > h->deadline_ns;
    return is_spent || h->attempts >= MOST_ATTEMPTS ||
           runner_count_functions(h->history->on, h->history->k) >= h->most_functions;
}

/* Takes `c` as the best so far if it is allowed, no dearer, and fails in the same way. */
static bool attempt(shrinker *h, test_case c, unsigned keep, bool must_be_cheaper) {
    if (exhausted(h) || !repair_case(&h->repair, &c, keep) ||
        case_cost(&c) + must_be_cheaper > case_cost(&h->best))
        return false;
    trial t = run_case(h, h->history->k, &c, MOST_STEPS / 8);
    bool same = status_is_failure(t.r.status) && cause_equal(&t.r.cause, h->cause);
    h->attempts++;
    h->steps += t.simulation.steps + STEPS_FOR_PREPARING;
    h->crashes += t.r.status == STATUS_CRASH ? 1 : t.r.status == STATUS_TIMEOUT ? MOST_CRASHES : 0;
    trial_free(&t);
    if (same)
        h->best = c;
    return same;
}

static bool attempt_size(shrinker *h, int param, int64_t size) {
    test_case c = h->best;
    if (size < 1 || size >= c.params[param].integer)
        return false;
    case_set(&c, param, number_integer(size));
    return attempt(h, c, PARAM_BIT(param), true);
}

/* Small values first; then down by powers of two, which keeps the remainders that tails need. */
static bool shrink_size(shrinker *h, int param) {
    int64_t before = h->best.params[param].integer;
    for (int64_t size = 1; size <= 3; size++)
        if (attempt_size(h, param, size))
            return true;
    for (int64_t power = 8; power < before / 8; power *= 4)
        if (attempt_size(h, param, power + before % power))
            break;
    for (int64_t step = (int64_t)1 << 40; step; step /= 2)
        attempt_size(h, param, h->best.params[param].integer - step);
    return h->best.params[param].integer < before;
}

/* Packs each tensor if the failure stays, and else each of its dimensions, or all but packs it. */
static void simplify_strides(shrinker *h) {
    static const stride_rule PLAINER[] = {{0}, {.factor = 1, .gap = 1, .multiple = 1}};
    FOR_EACH_TENSOR (i, kernel_strided_tensors(h->history->k)) {
        test_case c = h->best;
        memset(c.stride_rules[i], 0, sizeof(c.stride_rules[i]));
        if (!case_changed_strides(&h->best, i) || attempt(h, c, 0, false))
            continue;
        for (unsigned left = case_changed_strides(&h->best, i); left; left &= left - 1) {
            stride_rule *rule = &c.stride_rules[i][__builtin_ctz(left)];
            for (size_t j = 0; j < COUNT_OF(PLAINER); j++) {
                c = h->best;
                int8_t swapped_with = rule->swapped_with;
                *rule = PLAINER[j];
                rule->swapped_with = swapped_with;
                if (attempt(h, c, 0, false))
                    break;
            }
        }
    }
}

static void simplify(shrinker *h) {
    const op_spec *op = h->best.op;
    test_case plain = h->best;
    plain.pattern = (op_pattern)__builtin_ctz(op->def->patterns);
    if (plain.pattern != h->best.pattern)
        attempt(h, plain, 0, false);
    for (unsigned left = case_changed_options(&h->best); left; left &= left - 1) {
        test_case usual = h->best;
        usual.given &= ~PARAM_BIT(__builtin_ctz(left));
        attempt(h, usual, 0, false);
    }
    h->best.given &=
        op->sizes | case_changed_options(&h->best); /* defaults follow the sizes down */
    simplify_strides(h);
    for (bool progress = true; progress;) {
        progress = false;
        for (unsigned left = op->sizes; left; left &= left - 1) {
            progress |= shrink_size(h, __builtin_ctz(left));
            h->shrunk |= exhausted(h) ? 0 : PARAM_BIT(__builtin_ctz(left));
        }
    }
}

/* The verdict stands either way: undefined behaviour can also depend on the optimiser. */
static void question_compiler(const shrinker *h, result *failure) {
    const char *option = h->history->on->info.cautious_option;
    kernel cautious = *h->history->k;
    kernel_text *source = &cautious.source;
    if (!*option || !(strstr(source->text, "barrier") || strstr(source->text, "group_sum")))
        return;
    string_list flags = {0};
    for (size_t i = 0; i < source->option_count; i++)
        ARRAY_PUSH(&flags, source->options[i]);
    ARRAY_PUSH(&flags, option);
    source->options = flags.items;
    source->option_count = flags.count;
    trial t = run_case(h, &cautious, &h->best, 0);
    if (t.r.status == STATUS_PASS)
        text_printf(
            &failure->detail,
            "\nit is right when built with %s: either it has undefined behaviour, or this "
            "driver's compiler breaks it, as it is known to; --sanitize gives a second opinion",
            option);
    trial_free(&t);
    free(flags.items);
}

/* Over the run's cases and the shrunk one, which the condition must not contradict. */
static void find_condition(const shrinker *h, const judged_case *failure, text *condition) {
    judged_case_list all = {0};
    for (size_t i = 0; i < h->history->judged.count; i++)
        ARRAY_PUSH(&all, h->history->judged.items[i]);
    ARRAY_PUSH(&all, *failure);
    all.items[all.count - 1].c = &h->best;
    condition_find(&all, &failure->cause, h->shrunk, condition);
    free(all.items);
}

static void explain(session *s, const kernel_record *history, const judged_case *failure) {
    const kernel *k = history->k;
    shrinker h = {.s = s,
                  .history = history,
                  .cause = &failure->cause,
                  .best = *failure->c,
                  .repair = repairer_new(k, &history->on->info, k->op->sizes | k->named_options),
                  .most_functions =
                      runner_count_functions(history->on, k) + MOST_NEW_BUILDS * k->stage_count,
                  .deadline_ns = clock_ns() + MOST_NS};
    h.best.options.name = NULL;
    h.best.options.ends = false;
    simplify(&h);
    trial t = run_case(&h, k, &h.best, 0);
    if (status_is_failure(t.r.status)) { /* a race may not show again; then the original stands */
        text condition = {0};
        find_condition(&h, failure, &condition);
        session_set_reproduce(s, &t);
        if (s->settings->dump_folder)
            trial_dump(&t);
        if (cause_is_wrong_value(t.r.cause.kind))
            question_compiler(&h, &t.r);
        s->lost = s->lost || !store_set_smallest(s->db, failure->id, &t.r, text_string(&condition),
                                                 &s->why_lost);
        text_free(&condition);
    }
    trial_free(&t);
    repairer_free(&h.repair);
}

/* The cheapest failure with the cause of outcome `index`, or NULL if an earlier one has it. */
static const judged_case *cheapest_of_cause(const judged_case_list *all, size_t index) {
    const judged_case *cheapest = &all->items[index];
    for (size_t i = 0; i < all->count; i++) {
        if (!cause_equal(&all->items[i].cause, &cheapest->cause))
            continue;
        if (i < index)
            return NULL;
        cheapest = case_cost(all->items[i].c) < case_cost(cheapest->c) ? &all->items[i] : cheapest;
    }
    return cheapest;
}

/* Whether an earlier simulated device has shown the same fault at the same line. */
static bool is_found_at_other_width(const session *s, size_t record, const result_cause *cause) {
    for (size_t i = 0; cause->place && i < record; i++)
        FOR_EACH (other, s->records.items[i]->judged)
            if (s->records.items[i]->k == s->records.items[record]->k &&
                cause_equal(&other.cause, cause))
                return true;
    return false;
}

void session_explain(session *s) {
    session_find_endless_loops(s);
    for (size_t i = 0; i < s->records.count && !s->lost; i++) {
        const kernel_record *history = s->records.items[i];
        int causes = 0;
        for (size_t j = 0; j < history->judged.count && causes < MOST_CAUSES && !history->on->tool;
             j++) {
            const judged_case *o = &history->judged.items[j];
            bool repeatable =
                (o->status == STATUS_FAIL || o->status == STATUS_CRASH || o->cause.place) &&
                !is_found_at_other_width(s, i, &o->cause) && o->cause.kind != CAUSE_TIMED &&
                o->cause.kind != CAUSE_DEFAULTS;
            const judged_case *cheapest =
                repeatable ? cheapest_of_cause(&history->judged, j) : NULL;
            if (cheapest)
                explain(s, history, cheapest), causes++;
        }
    }
}
