/* Choosing among the generated cases, so that they fit the effort. */
#include "harness/check/shapes.h"

#include "harness/check/builds.h"
#include "harness/check/generator.h"
#include "harness/spec/job.h"

#include <stdlib.h>

enum { LEAST_BUILDS_PER_DTYPE = 4 };

static const effort_level LEVELS[] = {
    [EFFORT_SANITIZE] = {1e5, 1e5, 1e9, 1, 6, 8, 3},
    [EFFORT_QUICK] = {1e6, 1e6, 1e9, 1, 48, 16, 3},
    [EFFORT_NORMAL] = {3e6, 2e8, 5e9, 240, 0, 40, 12},
    [EFFORT_THOROUGH] = {1e7, 2e9, 2e11, 1000, 0, 300, 48},
    [EFFORT_RANDOM] = {2e7, 2e7, 1e11, 1, 0, 64, 4},
};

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

static int64_t least_size(const generator *g, const test_case *c) {
    int64_t least = INT64_MAX;
    for (unsigned left = g->sizes; left; left &= left - 1)
        least = MIN(least, c->params[__builtin_ctz(left)].integer);
    return least;
}

/* Races need several groups and several trips round a loop. So this keeps the longest sum, the
 * case that is largest in every size, and others that lean to the dearest. */
static void sample_for_races(generator *g, size_t most) {
    test_case *all = g->cases.items, longest = all[0], roundest = all[0];
    size_t dearest = g->cases.count - 1, rest = most - 2;
    int width = generator_width(g);
    for (const test_case *c = all; c <= all + dearest; c++) {
        if (least_size(g, c) >= least_size(g, &roundest))
            roundest = *c;
        if (width >= 0 && least_size(g, c) > 1 &&
            c->params[width].integer >= longest.params[width].integer)
            longest = *c;
    }
    for (size_t i = 0; i < rest; i++)
        all[i] = all[dearest - (rest - 1 - i) * (rest - 1 - i) * dearest / (rest * rest)];
    all[rest] = longest;
    all[rest + 1] = roundest;
    g->cases.count = most;
}

/* Keeps `most` cases at random, from those that are cheap or else the cheapest. */
static void sample(generator *g, size_t most) {
    case_list *cases = &g->cases;
    while (cases->count > most && case_cost(&cases->items[cases->count - 1]) > 2 * g->level.small)
        cases->count--;
    if (g->request->effort == EFFORT_SANITIZE && cases->count > most)
        sample_for_races(g, most);
    while (cases->count > most)
        remove_case(cases, (size_t)generator_below(g, (int64_t)cases->count));
}

/* Drops cases, each as likely as it is dear, until the rest fit the budget. */
static void thin_out(generator *g, double total, size_t least) {
    case_list *cases = &g->cases;
    while (total > g->level.total && cases->count > least) {
        size_t index = 0;
        double left = total * op_uniform(pcg_next(&g->random));
        while (index + 1 < cases->count && (left -= case_cost(&cases->items[index])) > 0)
            index++;
        total -= case_cost(&cases->items[index]);
        remove_case(cases, index);
    }
}

/* Makes up for what thinning took, with the cheapest cases on other seeds, for a little more. */
static void top_up(generator *g, size_t least) {
    case_list *cases = &g->cases;
    double spare = g->level.total / 8;
    if (cases->count)
        qsort(cases->items, cases->count, sizeof(test_case), by_cost);
    for (size_t i = 0; i < cases->count && cases->count < least; i++) {
        test_case c = cases->items[i];
        spare -= case_cost(&c);
        if (spare < 0)
            return;
        c.seed += least;
        ARRAY_PUSH(cases, c);
    }
}

static bool find_least_cost(generator *g) {
    for (int64_t size = 1; size <= 4096; size *= 4) {
        test_case c = generator_uniform_case(g, size);
        if (repair_case(&g->repair, &c, 0)) {
            g->least_cost = case_cost(&c);
            return true;
        }
    }
    return false;
}

static bool generate_dtype(generator *g, size_t *builds_wanted, size_t *builds_kept,
                           tl_error *err) {
    size_t dtypes = (size_t)__builtin_popcount(g->request->dtypes), wanted = 0;
    size_t least = g->sizes ? CEIL_DIV(g->level.least, dtypes) : 0;
    size_t builds = MAX(g->level.builds / dtypes, MIN(g->level.builds, LEAST_BUILDS_PER_DTYPE));
    if (!find_least_cost(g))
        return true;
    generator_add_families(g, least);
    if (g->level.most && g->cases.count) {
        settle(&g->cases, 0);
        sample(g, g->level.most);
    }
    if (!builds_limit(&g->repair, &g->cases, builds, g->level.small, &wanted, err))
        return false;
    *builds_wanted += wanted;
    *builds_kept += MIN(wanted, builds);
    double total = settle(&g->cases, least);
    if (g->sizes && total > g->level.total) {
        thin_out(g, total, CEIL_DIV(least, 8));
        top_up(g, least);
    }
    return true;
}

static bool explain_no_case(generator *g, tl_error *err) {
    const kernel *k = g->request->k;
    if (g->repair.had_error) {
        *err = g->repair.error;
        return false;
    }
    test_case c = generator_uniform_case(g, 64);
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
    g.landmarks = landmarks_find(k);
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
        if (ok && left == request->dtypes)
            generator_add_extremes(&g, notes);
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
    free(g.landmarks.items);
    free(g.cases.items);
    return ok;
}
