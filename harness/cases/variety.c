/* Sampling, thinning and a tight `require` can each leave few cases. This puts a floor under them.
 */
#include "harness/cases/drawing.h"
#include "harness/cases/generator.h"
#include "harness/cases/unused.h"

/* One tile, two tiles and an odd number of them. */
enum { LEAST_VALUES = 3, LEAST_DEAR_VALUES = 2 };
/* Times the cheapest case: enough to triple three sizes that `require` ties together. */
enum { MOST_GROWTH = 32 };

static bool has_value(const generator *g, size_t count, int param, number value) {
    for (size_t i = 0; i < count; i++)
        if (number_value(g->cases.items[i].params[param]) == number_value(value))
            return true;
    return false;
}

static bool has_values(const generator *g, int param, int wanted) {
    for (size_t i = 0; i < g->cases.count && wanted; i++)
        wanted -= !has_value(g, i, param, g->cases.items[i].params[param]);
    return !wanted;
}

static test_case cheapest_case(const generator *g) {
    const test_case *cheapest = g->cases.items;
    for (const test_case *c = cheapest; c < g->cases.items + g->cases.count; c++)
        if (case_cost(c) < case_cost(cheapest))
            cheapest = c;
    return *cheapest;
}

/* First without moving `param`, so that the sizes which `require` ties to it follow. */
static bool repair_around(generator *g, test_case *c, int param) {
    test_case pinned = *c;
    g->repair.free &= ~PARAM_BIT(param);
    bool ok = repair_case(&g->repair, &pinned, 0);
    g->repair.free |= PARAM_BIT(param);
    if (ok)
        *c = pinned;
    return ok || repair_case(&g->repair, c, PARAM_BIT(param));
}

static void offer_if_new(generator *g, test_case c, int param, double budget) {
    c.pattern = generator_next_pattern(g, g->plain_patterns);
    if (repair_around(g, &c, param) && case_cost(&c) <= budget &&
        !has_value(g, g->cases.count, param, c.params[param]) && generator_spare_long_sum(g, &c))
        ARRAY_PUSH(&g->cases, c);
}

static void vary_size(generator *g, const test_case *base, int param, double budget) {
    int64_t now = base->params[param].integer;
    const int64_t values[] = {now + 1, 2 * now, 3 * now, now / 2, 4 * now, 8 * now};
    bool is_dear = case_cost(base) > g->level.total / 16 && param != generator_width(g);
    int wanted = is_dear ? LEAST_DEAR_VALUES : LEAST_VALUES;
    for (size_t i = 0; i < COUNT_OF(values) && !has_values(g, param, wanted); i++) {
        test_case c = *base;
        case_set(&c, param, number_integer(MAX(values[i], 1)));
        offer_if_new(g, c, param, budget);
    }
}

static void vary_option(generator *g, const test_case *base, int param, double budget) {
    const assignments_list *trials = &g->op->params[param].trials;
    for (size_t i = 0; i < trials->count && !has_values(g, param, 2); i++) {
        test_case c = *base;
        generator_assign(g, &c, &trials->items[i]);
        offer_if_new(g, c, param, budget);
    }
}

/* In a row of one, a user's op may have nothing to get wrong, so that the case is too weak. */
static bool is_degenerate(const generator *g, const test_case *c) {
    for (unsigned left = g->op->own ? g->sizes : 0; left; left &= left - 1)
        if (c->params[__builtin_ctz(left)].integer == 1)
            return true;
    return false;
}

/* A pattern shows most on the largest shape that is still small. */
static test_case shape_for_patterns(const generator *g) {
    test_case best = cheapest_case(g);
    for (const test_case *c = g->cases.items; c < g->cases.items + g->cases.count; c++) {
        int gain = is_degenerate(g, &best) - is_degenerate(g, c);
        if ((gain ? gain > 0 : case_cost(c) > case_cost(&best)) &&
            case_cost(c) <= g->level.small / 8)
            best = *c;
    }
    return best;
}

static void add_missing_patterns(generator *g) {
    unsigned missing = g->patterns;
    test_case c = shape_for_patterns(g);
    for (size_t i = 0; i < g->cases.count; i++)
        if (is_degenerate(g, &c) || !is_degenerate(g, &g->cases.items[i]))
            missing &= ~(1U << g->cases.items[i].pattern);
    for (; missing; missing &= missing - 1) {
        tl_error ignored;
        c.pattern = (op_pattern)__builtin_ctz(missing);
        if (case_complete(&c, &ignored))
            ARRAY_PUSH(&g->cases, c);
    }
}

static void vary(generator *g) {
    const test_case base = cheapest_case(g);
    double budget = MAX(MOST_GROWTH * case_cost(&base), g->level.small);
    for (unsigned left = g->sizes; left; left &= left - 1)
        vary_size(g, &base, __builtin_ctz(left), budget);
    for (unsigned left = g->options; left; left &= left - 1)
        vary_option(g, &base, __builtin_ctz(left), budget);
    add_missing_patterns(g);
}

static void mask_each_input(generator *g) {
    test_case c = shape_for_patterns(g);
    tl_error ignored;
    c.pattern = PATTERN_MASKED;
    if (!(g->patterns & OP_PATTERN(MASKED)) || !case_complete(&c, &ignored))
        return;
    c.seed = g->start.seed;
    for (unsigned left = drawing_maskable_inputs(&c); left; left &= left - 1) {
        c.seed++;
        ARRAY_PUSH(&g->cases, c);
    }
}

/* A search for unused elements reaches single rows only in a tiny case. */
static void add_cases_to_search(generator *g) {
    test_case like = g->cases.items[0];
    like.pattern = PATTERN_NORMAL;
    if (!(g->patterns & OP_PATTERN(NORMAL)) || !unused_is_sought(&like))
        return;
    for (int64_t size = 2; size <= 5; size++) {
        test_case c = generator_uniform_case(g, size);
        c.pattern = like.pattern;
        generator_offer(g, c, 0, g->level.small);
    }
}

void generator_ensure_variety(generator *g) {
    if (!g->cases.count || (!g->sizes && g->request->patterns))
        return;
    if (g->sizes) {
        vary(g);
        add_cases_to_search(g);
    }
    mask_each_input(g);
}
