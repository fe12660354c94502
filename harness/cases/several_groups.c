/* Cases with several groups, for a kernel whose groups each take more than the usual cases have. */
#include "harness/cases/generator.h"
#include "harness/cases/group_spread.h"

#include <stdlib.h>

static const int64_t FARTHEST = (int64_t)1 << 30;
/* Some tens of millions of elements. */
static const double MOST_COST = 1e9;

typedef struct {
    test_case c;
    group_spread spread;
} spread_case;

typedef ARRAY(spread_case) spread_list;

/* Doubles the sizes in `growing` while the others stay 1, and keeps each case that beats `known`.
 */
static void grow(generator *g, unsigned growing, group_spread known, spread_list *found) {
    test_case least = generator_uniform_case(g, 1);
    least.pattern = (op_pattern)__builtin_ctz(g->plain_patterns);
    for (int64_t size = 5; size < FARTHEST; size = 2 * size + 1) {
        test_case c = least;
        for (unsigned left = growing; left; left &= left - 1)
            case_set(&c, __builtin_ctz(left), number_integer(size));
        if (!repair_case(&g->repair, &c, growing) || !generator_spare_long_sum(g, &c))
            continue;
        group_spread spread = group_spread_of(g->request->k, &c, g->request->device);
        if (group_spread_raise(&known, &spread))
            ARRAY_PUSH(found, (spread_case){c, spread});
    }
}

static int by_cost(const void *a, const void *b) {
    double x = case_cost(&((const spread_case *)a)->c), y = case_cost(&((const spread_case *)b)->c);
    return (x > y) - (x < y);
}

void generator_add_several_groups(generator *g, text *notes) {
    generator own = *g; /* so that the other cases are drawn as they would be without these */
    group_spread known = {0};
    spread_list found = {0};
    FOR_EACH (c, g->cases) {
        if (case_cost(&c) > g->level.small)
            continue;
        group_spread spread = group_spread_of(g->request->k, &c, g->request->device);
        group_spread_raise(&known, &spread);
    }
    for (unsigned left = g->sizes; left; left &= left - 1)
        grow(&own, left & -left, known, &found);
    if (g->sizes & (g->sizes - 1))
        grow(&own, g->sizes, known, &found);
    if (found.count)
        qsort(found.items, found.count, sizeof(spread_case), by_cost);
    FOR_EACH (one, found) {
        bool is_first = false;
        for (int i = 0; i < GRID_AXES; i++)
            is_first |= !known.merits[i] && one.spread.merits[i];
        if (!group_spread_raise(&known, &one.spread))
            continue;
        if (case_cost(&one.c) <= MOST_COST) {
            ARRAY_PUSH(&g->cases, one.c);
        } else if (is_first) {
            text_append(notes, "sizes with more groups, such as --set ");
            case_format_params(&one.c, ",", notes);
            text_append(notes, "\n");
        }
    }
    free(found.items);
}
