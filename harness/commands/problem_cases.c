#include "harness/commands/problem_cases.h"

#include "base/host.h"
#include "harness/cases/repair.h"
#include "harness/commands/described_cases.h"
#include "harness/judge/expected.h"
#include "harness/load/problem.h"

#include <stdlib.h>
#include <string.h>

/* In the costs of case_cost. */
typedef struct {
    double own_on_cpu, own_on_gpu, generated;
    size_t least_generated;
} problem_budget;

static const problem_budget BUDGETS[] = {[EFFORT_SANITIZE] = {0, 0, INFINITY, 1},
                                         [EFFORT_QUICK] = {2e7, 2e8, 3e8, 2},
                                         [EFFORT_NORMAL] = {2e9, 4e11, 1e10, 4},
                                         [EFFORT_THOROUGH] = {INFINITY, INFINITY, INFINITY, 1},
                                         [EFFORT_RANDOM] = {0, 0, 1e10, 1}};

static const char *value_of(const named_values *given, const char *name) {
    FOR_EACH (one, *given)
        if (string_equal(one.name, name))
            return one.value ? one.value : "";
    return NULL;
}

static named_values merged(arena *pool, const named_values *given, const problem_settings *own) {
    named_values all = {0};
    FOR_EACH (one, *given)
        ARENA_PUSH(pool, &all, one);
    FOR_EACH (one, *own)
        if (!value_of(given, one.name))
            ARENA_PUSH(pool, &all, (named_value){one.name, one.value});
    return all;
}

/* Its files fit no other sizes. */
static bool is_ruled_out(const problem_shape *shape, const case_request *wanted,
                         const op_spec *op) {
    FOR_EACH (own, shape->params) {
        const char *given = value_of(&wanted->params, own.name);
        if (shape->files.count && given && op->sizes & PARAM_BIT(op_param_index(op, own.name)) &&
            !string_equal(given, own.value))
            return true;
    }
    return false;
}

bool problem_own_cases(arena *pool, const case_request *wanted, const kernel *k, uint64_t seed,
                       case_list *out, tl_error *err) {
    problem_facts facts = problem_facts_of(pool, k->op);
    size_t before = out->count;
    if (!facts.shapes.count)
        ARENA_PUSH(pool, &facts.shapes, (problem_shape){0});
    FOR_EACH (shape, facts.shapes) {
        case_request one = *wanted;
        one.params = merged(pool, &wanted->params, &shape.params);
        one.inputs = merged(pool, &wanted->inputs, &shape.files);
        for (unsigned left = is_ruled_out(&shape, wanted, k->op) ? 0 : k->dtypes; left;
             left &= left - 1) {
            test_case c;
            if (!described_case(&one, k->op, k, (dtype)__builtin_ctz(left), seed, &c, err))
                return false;
            c.pattern = (op_pattern)__builtin_ctz(wanted->patterns ? wanted->patterns
                                                                   : k->op->def->patterns);
            ARRAY_PUSH(out, c);
        }
    }
    return out->count > before || error_set(err, "no workload has the sizes that --set gives");
}

static int by_cost(const void *a, const void *b) {
    return (case_cost(a) > case_cost(b)) - (case_cost(a) < case_cost(b));
}

static bool fits_memory(const test_case *c) {
    enum { SETS_OF_INPUTS = 3 };
    return SETS_OF_INPUTS * c->input_bytes + 2 * expected_bytes(c) < host_available_memory();
}

/* The dearest that takes up to half of the budget, and then the others from cheap to dear. */
static size_t add_affordable(case_list *own, double budget, case_list *out) {
    size_t largest = own->count, before = out->count;
    qsort(own->items, own->count, sizeof(test_case), by_cost);
    for (size_t i = 0; i < own->count; i++)
        if (case_cost(&own->items[i]) <= budget / 2 && fits_memory(&own->items[i]))
            largest = i;
    budget -= largest < own->count ? case_cost(&own->items[largest]) : 0;
    for (size_t i = 0; i < own->count; i++) {
        bool is_affordable = case_cost(&own->items[i]) <= budget && fits_memory(&own->items[i]);
        if (is_affordable || i == largest)
            ARRAY_PUSH(out, own->items[i]);
        budget -= is_affordable && i != largest ? case_cost(&own->items[i]) : 0;
    }
    return out->count - before;
}

static void add_stand_in(const shape_request *request, test_case c, double budget, case_list *out) {
    repairer r = repairer_new(request->k, request->device, c.op->sizes & ~request->fixed.given);
    budget = MIN(budget, case_cost(&c));
    do
        repair_cost(&r, &c, 0, budget /= 2);
    while (!fits_memory(&c) && budget > 1);
    if (case_cost(&c) <= 2 * budget)
        ARRAY_PUSH(out, c);
    repairer_free(&r);
}

static bool add_own(arena *pool, const case_request *wanted, const shape_request *request,
                    case_list *out, text *notes, tl_error *err) {
    const problem_budget *level = &BUDGETS[request->effort];
    double budget = request->device->on_cpu ? level->own_on_cpu : level->own_on_gpu;
    bool needs_files = problem_facts_of(pool, request->k->op).needs_files;
    case_list own = {0};
    bool ok = problem_own_cases(pool, wanted, request->k, request->fixed.seed, &own, err);
    size_t added = ok ? add_affordable(&own, budget, out) : 0, left = own.count - added;
    if (ok && !added && needs_files) {
        ARRAY_PUSH(out, own.items[0]);
        left--;
    } else if (ok && !added) {
        add_stand_in(request, own.items[0], budget, out);
    }
    if (ok && left) {
        text_printf(notes, "%zu of the problem's own %zu shapes, which `run` checks, up to ", left,
                    own.count);
        case_format_params(&own.items[own.count - 1], ",", notes);
        text_append(notes, "\n");
    }
    free(own.items);
    return ok;
}

/* An answer owes nothing beyond the problem's largest sizes. */
static bool keep_within_problem(test_case *c, unsigned given) {
    tl_error then_it_goes;
    for (unsigned left = c->op->sizes & ~given; left; left &= left - 1) {
        int size = __builtin_ctz(left);
        int64_t largest = c->op->params[size].model_sizes.items[0];
        case_set(c, size, number_integer(MIN(c->params[size].integer, largest)));
    }
    return case_complete(c, &then_it_goes);
}

/* Whether it differs from all the cases since `first` in an option that they agree on. */
static bool varies_an_option(const test_case *c, const case_list *out, size_t first) {
    unsigned agreed = c->op->options, differing = 0;
    for (const test_case *kept = out->items + first; kept < out->items + out->count; kept++) {
        for (unsigned left = agreed; left; left &= left - 1) {
            int option = __builtin_ctz(left);
            double value = number_value(kept->params[option]);
            if (value != number_value(out->items[first].params[option]))
                agreed &= ~PARAM_BIT(option);
            else if (value != number_value(c->params[option]))
                differing |= PARAM_BIT(option);
        }
    }
    return agreed & differing;
}

/* Where the fixed dimensions make every case dear, those with plain inputs go first. Each option
 * gets two values whatever that costs, or an answer could ignore a scalar or its weights. */
static void add_generated(const shape_request *request, case_list *made, case_list *out) {
    const problem_budget *level = &BUDGETS[request->effort];
    size_t kept = 0, before = out->count;
    double left = level->generated;
    for (size_t i = 0; i < made->count; i++)
        if (keep_within_problem(&made->items[i], request->fixed.given))
            made->items[kept++] = made->items[i];
    if (kept)
        qsort(made->items, kept, sizeof(test_case), by_cost);
    for (unsigned is_hard = 0; is_hard < 2; is_hard++) {
        double share = is_hard ? left : left / 2;
        for (const test_case *c = made->items; c < made->items + kept; c++) {
            bool is_due = out->count - before < level->least_generated || case_cost(c) <= share ||
                          varies_an_option(c, out, before);
            if ((OP_PLAIN_PATTERNS >> c->pattern & 1) != is_hard && is_due) {
                ARRAY_PUSH(out, *c);
                share -= case_cost(c), left -= case_cost(c);
            }
        }
    }
}

bool problem_check_cases(arena *pool, const case_request *wanted, const shape_request *request,
                         case_list *out, text *notes, tl_error *err) {
    const op_spec *op = request->k->op;
    problem_facts facts = problem_facts_of(pool, op);
    if (wanted->inputs.count || (!facts.needs_files && !(op->sizes & ~request->fixed.given)))
        return shapes_generate(request, out, notes, err);
    bool takes_own = facts.shapes.count && request->effort != EFFORT_RANDOM &&
                     request->effort != EFFORT_SANITIZE && !request->device->is_simulated;
    case_list made = {0};
    bool ok = facts.needs_files || shapes_generate(request, &made, notes, err);
    add_generated(request, &made, out);
    free(made.items);
    ok = ok &&
         ((!takes_own && !facts.needs_files) || add_own(pool, wanted, request, out, notes, err));
    if (out->count)
        qsort(out->items, out->count, sizeof(test_case), by_cost);
    return ok;
}
