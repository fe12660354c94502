#include "harness/cases/generator.h"

#include "harness/cases/sizes.h"
#include "harness/model/tolerance.h"

enum { MOST_INEXACT_TERMS = 1 << 18 };
/* Beyond this, which only a declared narrow accumulator reaches, a case is all but too weak. */
static const double WIDEST_LIMIT = 0.03;

op_pattern generator_next_pattern(generator *g, unsigned set) {
    for (size_t skipped = g->turn++ % (size_t)__builtin_popcount(set); skipped; skipped--)
        set &= set - 1;
    return (op_pattern)__builtin_ctz(set);
}

void generator_assign(generator *g, test_case *c, const assignments *list) {
    tl_error ignored; /* repair judges whatever comes of it */
    op_pattern pattern = c->pattern;
    case_assign(c, list, g->repair.free, &ignored);
    if (!(g->patterns >> c->pattern & 1))
        c->pattern = pattern;
}

test_case generator_small_case(generator *g) {
    test_case c = g->start;
    uint64_t taken = 0;
    c.pattern = generator_next_pattern(g, g->plain_patterns);
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        int64_t reach = size_top(&g->op->params[param]) >= 64 && !generator_below(g, 3) ? 40 : 8;
        int64_t value = 2 + generator_below(g, reach);
        for (int tries = 0; tries < 4 && taken >> value & 1; tries++)
            value = 2 + generator_below(g, reach);
        taken |= 1ULL << value;
        case_set(&c, param, number_integer(value));
    }
    return c;
}

void generator_draw_options(generator *g, test_case *c) {
    for (unsigned left = g->options; left; left &= left - 1) {
        const assignments_list *trials = &g->op->params[__builtin_ctz(left)].trials;
        if (trials->count && generator_below(g, 2))
            generator_assign(g, c, &trials->items[generator_below(g, (int64_t)trials->count)]);
    }
}

test_case generator_uniform_case(generator *g, int64_t size) {
    test_case c = generator_small_case(g);
    for (unsigned left = g->sizes; left; left &= left - 1)
        case_set(&c, __builtin_ctz(left), number_integer(size));
    return c;
}

int generator_width(const generator *g) {
    unsigned summed = g->op->terms ? (unsigned)g->op->terms->variables & g->sizes : 0;
    summed = summed ? summed : g->sizes;
    return summed ? 31 - __builtin_clz(summed) : -1;
}

bool generator_spare_long_sum(const generator *g, test_case *c) {
    bool is_users_choice = g->op->terms && g->op->terms->variables & g->op->sizes & ~g->sizes;
    bool has_exact = g->patterns & g->op->def->patterns & OP_PATTERN(EXACT);
    bool drifts = c->terms > MOST_INEXACT_TERMS;
    if (is_users_choice || !has_exact)
        return is_users_choice || !drifts;
    if (drifts ||
        tolerance_for(c, g->op->output_order[0], g->request->k->precision).honest > WIDEST_LIMIT)
        c->pattern = PATTERN_EXACT;
    return true;
}

void generator_offer(generator *g, test_case c, unsigned keep, double budget) {
    if (!repair_case(&g->repair, &c, keep))
        return;
    repair_cost(&g->repair, &c, keep, budget);
    if (case_cost(&c) <= MAX(MAX(2 * g->level.large, 4 * budget), 4 * g->least_cost) &&
        generator_spare_long_sum(g, &c))
        ARRAY_PUSH(&g->cases, c);
}
