#include "harness/check/shapes.h"

#include "harness/check/builds.h"
#include "harness/check/sizes.h"
#include "harness/spec/job.h"

#include <stdlib.h>

enum { MOST_CROSSINGS = 96, SHAPES_PER_PATTERN = 10, LEAST_BUILDS_PER_DTYPE = 4 };

/* Costs are those of case_cost. */
typedef struct {
    double small;  /* what most cases stay under */
    double large;  /* the few in which every size is large */
    double total;  /* of a dtype's cases, beyond which the dearest are thinned out */
    size_t least;  /* cases in all, reached with random ones */
    size_t most;   /* cases for a dtype; 0 for no limit */
    size_t random; /* cases with every size drawn */
    size_t builds;
} effort_level;

static const effort_level LEVELS[] = {
    [EFFORT_SANITIZE] = {1e5, 1e5, 1e9, 1, 6, 8, 3},
    [EFFORT_QUICK] = {1e6, 1e6, 1e9, 1, 48, 16, 3},
    [EFFORT_NORMAL] = {3e6, 2e8, 5e9, 240, 0, 40, 12},
    [EFFORT_THOROUGH] = {1e7, 2e9, 2e11, 1000, 0, 300, 48},
    [EFFORT_RANDOM] = {2e7, 2e7, 1e11, 1, 0, 64, 4},
};

typedef struct {
    const shape_request *request;
    const op_spec *op;
    effort_level level;
    repairer repair;
    pcg random;
    test_case start;         /* the fixed parameters, with the dtype at hand */
    unsigned sizes, options; /* the free ones */
    unsigned patterns, plain_patterns;
    size_t turn;
    double least_cost; /* of any case that the kernel admits */
    case_list cases;
} generator;

static int64_t below(generator *g, int64_t bound) {
    return (int64_t)pcg_below(&g->random, (uint64_t)bound);
}

static op_pattern next_pattern(generator *g, unsigned set) {
    for (size_t skipped = g->turn++ % (size_t)__builtin_popcount(set); skipped; skipped--)
        set &= set - 1;
    return (op_pattern)__builtin_ctz(set);
}

static void apply(generator *g, test_case *c, const assignments *list) {
    tl_error ignored; /* repair judges whatever comes of it */
    op_pattern pattern = c->pattern;
    case_assign(c, list, g->repair.free, &ignored);
    if (!(g->patterns >> c->pattern & 1))
        c->pattern = pattern;
}

/* Sizes that are small, and differ from each other so that swapped dimensions show. */
static test_case small_case(generator *g) {
    test_case c = g->start;
    uint64_t taken = 0;
    c.pattern = next_pattern(g, g->plain_patterns);
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        int64_t reach = size_top(&g->op->params[param]) >= 64 && !below(g, 3) ? 40 : 8;
        int64_t value = 2 + below(g, reach);
        for (int tries = 0; tries < 4 && taken >> value & 1; tries++)
            value = 2 + below(g, reach);
        taken |= 1ULL << value;
        case_set(&c, param, number_integer(value));
    }
    return c;
}

static void draw_options(generator *g, test_case *c) {
    for (unsigned left = g->options; left; left &= left - 1) {
        const assignments_list *trials = &g->op->params[__builtin_ctz(left)].trials;
        if (trials->count && below(g, 2))
            apply(g, c, &trials->items[below(g, (int64_t)trials->count)]);
    }
}

/* Adds the nearest admitted case, made as cheap as `budget` by shrinking what is not in `keep`. */
static void offer(generator *g, test_case c, unsigned keep, double budget) {
    if (!repair_case(&g->repair, &c, keep))
        return;
    repair_cost(&g->repair, &c, keep, budget);
    if (case_cost(&c) <= MAX(MAX(g->level.large, 4 * budget), 4 * g->least_cost))
        ARRAY_PUSH(&g->cases, c);
}

static void offer_size(generator *g, test_case c, int param, int64_t value, double budget) {
    case_set(&c, param, number_integer(value));
    draw_options(g, &c);
    case_set(&c, param, number_integer(value));
    offer(g, c, PARAM_BIT(param), budget);
}

static test_case uniform_case(generator *g, int64_t size) {
    test_case c = small_case(g);
    for (unsigned left = g->sizes; left; left &= left - 1)
        case_set(&c, __builtin_ctz(left), number_integer(size));
    return c;
}

static void add_sweeps(generator *g) {
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        integer_list values = {0};
        sizes_to_sweep(g->request->k, param, g->request->effort == EFFORT_THOROUGH, &g->random,
                       &values);
        for (size_t i = 0; i < values.count; i++)
            offer_size(g, small_case(g), param, values.items[i], g->level.small);
        free(values.items);
        for (int64_t others = 1; others <= 2; others++) {
            test_case c = uniform_case(g, others);
            case_set(&c, param, number_integer(PAST_16_BITS + (others - 1) * 4095));
            offer(g, c, PARAM_BIT(param), 4 * g->level.small);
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
        test_case c = small_case(g);
        int64_t digits = total <= most ? i % total : below(g, total);
        for (unsigned left = g->options; left; left &= left - 1) {
            const assignments_list *trials = &g->op->params[__builtin_ctz(left)].trials;
            int64_t digit = digits % ((int64_t)trials->count + 1);
            digits /= (int64_t)trials->count + 1;
            if (digit)
                apply(g, &c, &trials->items[digit - 1]);
        }
        offer(g, c, g->options, g->level.small);
    }
}

static void add_edge_cases(generator *g) {
    for (size_t i = 0; i < g->op->edge_cases.count; i++) {
        const assignments *edge = &g->op->edge_cases.items[i];
        test_case c = small_case(g);
        unsigned keep = 0;
        apply(g, &c, edge);
        for (int j = 0; j < edge->count; j++)
            keep |= PARAM_BIT(edge->params[j]);
        offer(g, c, keep, g->level.small);
    }
    offer(g, uniform_case(g, 1), 0, g->level.small);
}

static void add_random(generator *g, op_pattern pattern, double budget) {
    test_case c = small_case(g);
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        int64_t size = size_draw(&g->random, size_top(&g->op->params[param]));
        case_set(&c, param, number_integer(below(g, 4) ? size : ROUND_UP(size, 8)));
    }
    draw_options(g, &c);
    c.pattern = pattern;
    offer(g, c, 0, budget);
}

/* Each pattern meets small shapes, random ones, and each size at a real model's value. */
static void add_patterns(generator *g) {
    for (unsigned set = g->patterns; set; set &= set - 1) {
        op_pattern pattern = (op_pattern)__builtin_ctz(set);
        bool is_minor = g->plain_patterns >> pattern & 1 || !(g->op->def->patterns >> pattern & 1);
        unsigned left = g->sizes;
        for (int i = 0; i < (is_minor ? 3 : SHAPES_PER_PATTERN); i++) {
            test_case c = small_case(g);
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
                       is_real ? real->items[below(g, (int64_t)real->count)] : 33 + below(g, 32),
                       g->level.small);
            left &= i ? ~PARAM_BIT(param) : ~0U;
        }
    }
}

/* Several tiles in every direction at once: ragged, and then whole. */
static void add_large(generator *g) {
    for (int i = 0; i < 4; i++) {
        test_case c = small_case(g);
        for (unsigned left = g->sizes; left; left &= left - 1) {
            int64_t top = size_top(&g->op->params[__builtin_ctz(left)]), size = 1;
            while (size * 2 <= top)
                size *= 2;
            case_set(&c, __builtin_ctz(left),
                     number_integer(i % 2 ? size : size + 1 + below(g, size / 2)));
        }
        draw_options(g, &c);
        offer(g, c, 0, g->level.large / (i < 2 ? 1 : 8));
    }
}

/* The first cheap shape, from one or two large sizes, that takes each tensor past 2^31 elements. */
static void add_past_32_bits(generator *g) {
    enum { MOST_WORK_PER_ELEMENT = 16 };
    unsigned reached = 0;
    for (int a = 0; a < g->op->param_count; a++) {
        for (int b = a; b < g->op->param_count; b++) {
            unsigned pair = PARAM_BIT(a) | PARAM_BIT(b), over = 0;
            if ((pair & g->sizes) != pair || (a == b && g->sizes != pair))
                continue;
            test_case c = uniform_case(g, 1);
            c.pattern = (op_pattern)__builtin_ctz(g->plain_patterns);
            case_set(&c, a, number_integer(a == b ? (1LL << 31) + 4099 : 524311));
            if (a != b)
                case_set(&c, b, number_integer(4099));
            if (!repair_case(&g->repair, &c, pair) || c.elements > 5 * (1LL << 31) ||
                c.flops > MOST_WORK_PER_ELEMENT * (double)c.elements)
                continue;
            for (int t = 0; t < g->op->tensor_count; t++)
                over |= (unsigned)(c.tensors[t].count > 1LL << 31) << t;
            if (over & ~reached)
                ARRAY_PUSH(&g->cases, c);
            reached |= over;
        }
    }
}

static int by_cost(const void *a, const void *b) {
    double x = case_cost(a), y = case_cost(b);
    if (x != y)
        return (x > y) - (x < y);
    uint64_t first = case_digest(a).low, second = case_digest(b).low;
    return (first > second) - (first < second);
}

/* Sorts, and gives a repeated case another seed or drops it. Returns the total cost. */
static double settle(case_list *cases, size_t least) {
    size_t kept = 0, distinct = 0;
    double total = 0;
    if (cases->count)
        qsort(cases->items, cases->count, sizeof(test_case), by_cost);
    bool *repeats = xcalloc(cases->count, sizeof(bool));
    for (size_t i = 0; i < cases->count; i++) {
        repeats[i] = i && by_cost(&cases->items[i - 1], &cases->items[i]) == 0;
        distinct += !repeats[i];
    }
    for (size_t i = 0; i < cases->count; i++) {
        if (repeats[i] && distinct++ >= least)
            continue;
        uint64_t seed = repeats[i] ? cases->items[kept - 1].seed + 1 : cases->items[i].seed;
        cases->items[kept] = cases->items[i];
        cases->items[kept].seed = seed;
        total += case_cost(&cases->items[kept++]);
    }
    cases->count = kept;
    free(repeats);
    return total;
}

static void remove_case(case_list *cases, size_t index) {
    cases->items[index] = cases->items[--cases->count];
}

/* Keeps `most` cases at random, from those that are cheap or else the cheapest. */
static void sample(generator *g, size_t most) {
    case_list *cases = &g->cases;
    while (cases->count > most && case_cost(&cases->items[cases->count - 1]) > 2 * g->level.small)
        cases->count--;
    size_t dearest = cases->count - 1;
    if (g->request->effort == EFFORT_SANITIZE && cases->count > most) {
        /* Races need several groups and several trips round a loop: lean to the largest. */
        for (size_t i = 0; i < most; i++)
            cases->items[i] =
                cases->items[dearest - (most - 1 - i) * (most - 1 - i) * dearest / (most * most)];
        cases->count = most;
    }
    while (cases->count > most)
        remove_case(cases, (size_t)below(g, (int64_t)cases->count));
}

/* Drops cases, the dear ones more likely, until the rest fit the budget. */
static void thin_out(generator *g, double total, size_t least) {
    case_list *cases = &g->cases;
    while (total > g->level.total && cases->count > least) {
        size_t a = (size_t)below(g, (int64_t)cases->count),
               b = (size_t)below(g, (int64_t)cases->count);
        size_t dearer = case_cost(&cases->items[a]) > case_cost(&cases->items[b]) ? a : b;
        total -= case_cost(&cases->items[dearer]);
        remove_case(cases, dearer);
    }
}

static bool find_least_cost(generator *g) {
    for (int64_t size = 1; size <= 4096; size *= 4) {
        test_case c = uniform_case(g, size);
        if (repair_case(&g->repair, &c, 0)) {
            g->least_cost = case_cost(&c);
            return true;
        }
    }
    return false;
}

static void add_all(generator *g, size_t least) {
    check_effort effort = g->request->effort;
    if (effort != EFFORT_RANDOM) {
        add_edge_cases(g);
        add_sweeps(g);
        add_crossings(g);
        add_patterns(g);
        add_large(g);
    }
    unsigned patterns = effort == EFFORT_NORMAL ? g->plain_patterns : g->patterns;
    for (size_t i = 0; i < g->level.random || (g->cases.count < least * 5 / 4 && i < 2 * least);
         i++)
        add_random(g, next_pattern(g, patterns), g->level.small);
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
        offer(g, c, 0, g->least_cost);
    }
    if (!g->request->patterns)
        add_crossings(g);
}

static bool generate_dtype(generator *g, size_t *builds_wanted, size_t *builds_kept,
                           tl_error *err) {
    size_t dtypes = (size_t)__builtin_popcount(g->request->dtypes), wanted = 0;
    size_t least = g->sizes ? CEIL_DIV(g->level.least, dtypes) : 0;
    size_t builds = MAX(g->level.builds / dtypes, MIN(g->level.builds, LEAST_BUILDS_PER_DTYPE));
    if (!find_least_cost(g))
        return true;
    if (g->sizes)
        add_all(g, least);
    else
        add_fixed(g);
    if (g->level.most && g->cases.count) {
        settle(&g->cases, 0);
        sample(g, g->level.most);
    }
    if (!builds_limit(&g->repair, &g->cases, builds, g->level.small, &wanted, err))
        return false;
    *builds_wanted += wanted;
    *builds_kept += MIN(wanted, builds);
    double total = settle(&g->cases, least);
    if (g->sizes)
        thin_out(g, total, CEIL_DIV(least, 8));
    return true;
}

static bool explain_no_case(generator *g, tl_error *err) {
    const kernel *k = g->request->k;
    if (g->repair.had_error) {
        *err = g->repair.error;
        return false;
    }
    test_case c = uniform_case(g, 64);
    if (!g->sizes && (!case_complete(&c, err) || !kernel_admits(k, &c, g->request->device, err)))
        return false;
    text clauses = {0};
    for (size_t i = 0; i < k->clause_count; i++) {
        text_separate(&clauses, " && ");
        text_append(&clauses, k->clauses[i]->source);
    }
    error_set_kind(err, ERROR_UNSUPPORTED, "no case was found for which %s holds",
                   clauses.length ? clauses.data : "what the op requires");
    text_free(&clauses);
    return false;
}

static generator generator_new(const shape_request *request) {
    const kernel *k = request->k;
    const op_definition *def = k->op->def;
    generator g = {.request = request,
                   .op = k->op,
                   .level = LEVELS[request->effort],
                   .start = request->fixed,
                   .sizes = k->op->sizes & ~request->fixed.given,
                   .options = k->named_options & ~request->fixed.given,
                   .patterns = request->patterns ? request->patterns
                                                 : def->patterns | def->advisory_patterns};
    /* These show any misplaced element; zeros or masks could hide one. */
    g.plain_patterns = g.patterns & def->patterns & (OP_PLAIN_PATTERNS | OP_PATTERN(EXACT));
    g.plain_patterns = g.plain_patterns ? g.plain_patterns : g.patterns;
    g.repair = repairer_new(k, request->device, g.sizes | g.options);
    g.level.total /= __builtin_popcount(request->dtypes);
    return g;
}

bool shapes_generate(const shape_request *request, case_list *out, text *notes, tl_error *err) {
    generator g = generator_new(request);
    size_t first = out->count, builds_wanted = 0, builds_kept = 0;
    bool ok = true;
    for (unsigned left = request->dtypes; ok && left; left &= left - 1) {
        g.start.dtype = (dtype)__builtin_ctz(left);
        g.random = pcg_seed(request->fixed.seed, g.start.dtype);
        g.cases.count = 0;
        ok = generate_dtype(&g, &builds_wanted, &builds_kept, err);
        if (request->effort == EFFORT_THOROUGH && left == request->dtypes)
            add_past_32_bits(&g);
        for (size_t i = 0; i < g.cases.count; i++)
            ARRAY_PUSH(out, g.cases.items[i]);
    }
    if (ok && out->count == first)
        ok = explain_no_case(&g, err);
    if (ok)
        qsort(out->items + first, out->count - first, sizeof(test_case), by_cost);
    if (ok && builds_wanted > builds_kept && request->effort != EFFORT_RANDOM)
        text_printf(notes, "shapes feed its build, so the cases share %zu builds instead of %zu\n",
                    builds_kept, builds_wanted);
    repairer_free(&g.repair);
    free(g.cases.items);
    return ok;
}
