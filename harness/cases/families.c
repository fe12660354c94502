/* The families of cases that each dtype gets. */
#include "harness/cases/generator.h"

#include "harness/cases/sizes.h"

#include <stdlib.h>

enum { MOST_CROSSINGS = 96, SHAPES_PER_PATTERN = 10 };

/* Faults that need three things at once seldom need a dtype too, so the dtypes take turns. */
static bool is_own_turn(const generator *g, size_t turn) {
    unsigned all = g->request->dtypes, before = all & ((1U << g->start.dtype) - 1);
    return g->request->effort == EFFORT_THOROUGH ||
           (int)(turn % (size_t)__builtin_popcount(all)) == __builtin_popcount(before);
}

static void offer_size(generator *g, test_case c, int param, int64_t value, double budget) {
    case_set(&c, param, number_integer(value));
    generator_draw_options(g, &c);
    case_set(&c, param, number_integer(value));
    generator_offer(g, c, PARAM_BIT(param), budget);
}

static void add_sweeps(generator *g) {
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        integer_list values = {0};
        sizes_to_sweep(g->op, param, &g->landmarks, g->request->effort == EFFORT_THOROUGH,
                       &g->random, &values);
        for (size_t i = 0; i < values.count; i++)
            offer_size(g, generator_small_case(g), param, values.items[i], g->level.small);
        free(values.items);
        for (int64_t others = 1; others <= 2; others++) {
            test_case c = generator_uniform_case(g, others);
            case_set(&c, param, number_integer(PAST_16_BITS + (others - 1) * 4095));
            generator_offer(g, c, PARAM_BIT(param), 4 * g->level.small);
        }
    }
}

/* Every combination of the named options' trials, or a random sample where they are many. */
static void add_crossings(generator *g) {
    int64_t total = 1;
    for (unsigned left = g->options; left; left &= left - 1)
        total *= (int64_t)g->op->params[__builtin_ctz(left)].trials.count + 1;
    int64_t most = g->request->effort == EFFORT_THOROUGH ? 16 * MOST_CROSSINGS : MOST_CROSSINGS;
    for (int64_t i = 0; g->options && i < MIN(2 * total, most); i++) {
        test_case c = generator_small_case(g);
        int64_t digits = total <= most ? i % total : generator_below(g, total);
        for (unsigned left = g->options; left; left &= left - 1) {
            const assignments_list *trials = &g->op->params[__builtin_ctz(left)].trials;
            int64_t digit = digits % ((int64_t)trials->count + 1);
            digits /= (int64_t)trials->count + 1;
            if (digit)
                generator_assign(g, &c, &trials->items[digit - 1]);
        }
        if (i < MIN(total, most / 2) || is_own_turn(g, (size_t)i))
            generator_offer(g, c, g->options, g->level.small);
    }
}

static void add_edge_cases(generator *g) {
    for (size_t i = 0; i < g->op->edge_cases.count; i++) {
        const assignments *edge = &g->op->edge_cases.items[i];
        test_case c = generator_small_case(g);
        unsigned keep = 0;
        generator_assign(g, &c, edge);
        for (int j = 0; j < edge->count; j++)
            keep |= PARAM_BIT(edge->params[j]);
        generator_offer(g, c, keep, g->level.small);
    }
    generator_offer(g, generator_uniform_case(g, 1), 0, g->level.small);
}

static void add_random(generator *g, op_pattern pattern, double budget) {
    test_case c = generator_small_case(g);
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        int64_t size = size_draw(&g->random, size_top(&g->op->params[param]));
        case_set(&c, param, number_integer(generator_below(g, 4) ? size : ROUND_UP(size, 8)));
    }
    generator_draw_options(g, &c);
    c.pattern = pattern;
    generator_offer(g, c, 0, budget);
}

/* Each pattern meets small shapes, random ones, and each size at a real model's value. */
static void add_patterns(generator *g) {
    for (unsigned set = g->patterns; set; set &= set - 1) {
        op_pattern pattern = (op_pattern)__builtin_ctz(set);
        bool is_minor = g->plain_patterns >> pattern & 1 || !(g->op->def->patterns >> pattern & 1);
        unsigned left = g->sizes;
        for (int i = 0; i < (is_minor ? 3 : SHAPES_PER_PATTERN); i++) {
            test_case c = generator_small_case(g);
            c.pattern = pattern;
            left = left ? left : g->sizes;
            if (i % 3 == 1 || !left) {
                add_random(g, pattern, g->level.small);
                continue;
            }
            int param = 31 - __builtin_clz(left); /* the last sizes are the widths */
            const integer_list *real = &g->op->params[param].model_sizes;
            bool is_real = i && real->count;
            offer_size(g, c, param,
                       is_real ? real->items[generator_below(g, (int64_t)real->count)]
                               : 33 + generator_below(g, 32),
                       g->level.small);
            left &= i ? ~PARAM_BIT(param) : ~0U;
        }
    }
}

/* Several tiles in every direction at once: ragged, and then whole. */
static void add_large(generator *g) {
    for (int i = 0; i < 4; i++) {
        test_case c = generator_small_case(g);
        for (unsigned left = g->sizes; left; left &= left - 1) {
            int64_t top = size_top(&g->op->params[__builtin_ctz(left)]), size = 1;
            while (size * 2 <= top)
                size *= 2;
            case_set(&c, __builtin_ctz(left),
                     number_integer(i % 2 ? size : size + 1 + generator_below(g, size / 2)));
        }
        generator_draw_options(g, &c);
        generator_offer(g, c, 0, g->level.large / (i < 2 ? 1 : 8));
    }
}

/* Decoding, 1x1 filters and the like have paths of their own: each size at 1, with every option. */
static void add_ones(generator *g) {
    for (unsigned left = g->options ? g->sizes : 0; left; left &= left - 1) {
        for (size_t turn = 0; turn < 4; turn++) {
            test_case c = generator_small_case(g);
            case_set(&c, __builtin_ctz(left), number_integer(1));
            for (unsigned set = g->options; set; set &= set - 1) {
                const assignments_list *trials = &g->op->params[__builtin_ctz(set)].trials;
                if (trials->count)
                    generator_assign(g, &c, &trials->items[turn % trials->count]);
            }
            if (is_own_turn(g, turn))
                generator_offer(g, c, g->options, g->level.small);
        }
    }
}

/* One of the landmarks that may concern `param`, its own if it has any; 0 for none. */
static int64_t draw_landmark(generator *g, int param) {
    int64_t reach = size_reach(&g->op->params[param]), drawn = 0, seen = 0;
    for (int owner = param; owner >= -1 && !seen; owner -= param + 1)
        for (size_t i = 0; i < g->landmarks.count; i++)
            if (g->landmarks.items[i].param == owner && g->landmarks.items[i].value <= reach &&
                !generator_below(g, ++seen))
                drawn = g->landmarks.items[i].value;
    return drawn;
}

/* Paths that depend on several sizes: each just over or under one of the kernel's constants. */
static void add_landmark_crossings(generator *g) {
    unsigned named = 0;
    for (size_t i = 0; i < g->landmarks.count; i++)
        if (g->landmarks.items[i].param >= 0)
            named |= PARAM_BIT(g->landmarks.items[i].param) & g->sizes;
    int count = __builtin_popcount(named) > 1 ? 32 : named || g->landmarks.count ? 12 : 0;
    for (int i = 0; i < count && g->sizes & (g->sizes - 1); i++) {
        test_case c = generator_small_case(g);
        generator_draw_options(g, &c);
        for (unsigned left = g->sizes, turn = (unsigned)i; left; left &= left - 1) {
            int param = __builtin_ctz(left);
            bool is_named = named & PARAM_BIT(param);
            int64_t value =
                is_named || (!named && generator_below(g, 4)) ? draw_landmark(g, param) : 0;
            int64_t step = is_named && turn % 2 ? -1 - generator_below(g, 2)
                           : is_named           ? 1 + generator_below(g, 2)
                                                : generator_below(g, 3);
            if (value)
                case_set(&c, param, number_integer(value + step));
            turn >>= is_named;
        }
        if (is_own_turn(g, (size_t)i))
            generator_offer(g, c, named, 4 * g->level.small);
    }
}

/* Any one path may lack a guard against hard inputs: each such pattern in every octave, and on
 * both sides of the widths that the source names. */
static void add_pattern_sweeps(generator *g) {
    int width = generator_width(g);
    unsigned hard = g->patterns & g->op->def->patterns & ~OP_PLAIN_PATTERNS;
    for (unsigned set = width >= 0 ? hard : 0; set; set &= set - 1) {
        integer_list values = {0};
        sizes_per_path(g->op, width, &g->landmarks, &g->random, &values);
        for (size_t i = 0; i < values.count; i++) {
            test_case c = generator_small_case(g);
            c.pattern = (op_pattern)__builtin_ctz(set);
            if (is_own_turn(g, i + c.pattern))
                offer_size(g, c, width, values.items[i], g->level.small / 2);
        }
        free(values.items);
    }
}

/* Leaves the defaults if a few draws all cost too much: some trials raise sizes. */
static void draw_options_within(generator *g, test_case *c, double budget) {
    for (int tries = 0; tries < 8; tries++) {
        test_case drawn = *c;
        tl_error ignored;
        generator_draw_options(g, &drawn);
        if (case_complete(&drawn, &ignored) && case_cost(&drawn) <= budget) {
            *c = drawn;
            return;
        }
    }
}

/* With many sizes, making all of them large leaves none large enough for a second tile. So each
 * two or three are, in turn: ragged, and then whole. */
static void add_large_subsets(generator *g) {
    enum { TILE = 128, LEAST_TOP = 16 };
    unsigned wide = 0;
    size_t turn = 0;
    for (unsigned left = g->sizes; left; left &= left - 1)
        if (size_top(&g->op->params[__builtin_ctz(left)]) >= LEAST_TOP)
            wide |= PARAM_BIT(__builtin_ctz(left));
    for (unsigned subset = wide; subset; subset = (subset - 1) & wide) {
        int members = __builtin_popcount(subset);
        for (int whole = 0; whole < 2 && (members == 2 || members == 3); whole++) {
            test_case c = generator_uniform_case(g, members == 2 ? 2 : 1);
            for (unsigned left = subset; left; left &= left - 1) {
                int64_t top = size_top(&g->op->params[__builtin_ctz(left)]);
                int64_t size =
                    whole ? TILE << generator_below(g, 2) : TILE + 1 + generator_below(g, TILE / 4);
                case_set(&c, __builtin_ctz(left), number_integer(MIN(size, top + !whole)));
            }
            draw_options_within(g, &c, g->level.large / 8);
            if (!whole || is_own_turn(g, turn++))
                generator_offer(g, c, 0, g->level.large / 8);
        }
    }
}

static void add_all(generator *g, size_t least) {
    check_effort effort = g->request->effort;
    if (effort != EFFORT_RANDOM) {
        add_edge_cases(g);
        add_sweeps(g);
        add_crossings(g);
        add_ones(g);
        add_landmark_crossings(g);
        add_patterns(g);
        add_pattern_sweeps(g);
        add_large(g);
        add_large_subsets(g);
    }
    unsigned patterns = effort == EFFORT_NORMAL ? g->plain_patterns : g->patterns;
    for (size_t i = 0; i < g->level.random || (g->cases.count < least * 5 / 4 && i < 2 * least);
         i++)
        add_random(g, generator_next_pattern(g, patterns), g->level.small);
    for (size_t i = 0, count = g->cases.count; effort == EFFORT_THOROUGH && i < count; i += 4) {
        test_case c = g->cases.items[i];
        c.options.unaligned = true;
        ARRAY_PUSH(&g->cases, c);
    }
}

/* With every size set, only the patterns and the options are left to vary. */
static void add_fixed(generator *g) {
    for (unsigned set = g->patterns; set; set &= set - 1) {
        test_case c = g->start;
        c.pattern = (op_pattern)__builtin_ctz(set);
        generator_offer(g, c, 0, g->least_cost);
    }
    if (!g->request->patterns)
        add_crossings(g);
}

void generator_add_families(generator *g, size_t least) {
    if (g->sizes)
        add_all(g, least);
    else
        add_fixed(g);
}
