/* Choosing among the generated cases, so that they fit the effort. */
#include "harness/cases/shapes.h"

#include "harness/cases/builds.h"
#include "harness/cases/generator.h"
#include "harness/model/case_files.h"
#include "harness/model/job.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_BUILDS_PER_DTYPE = 4, LEAST_SANITIZED_PER_DTYPE = 6 };

static const effort_level LEVELS[] = {
    [EFFORT_SANITIZE] = {1e5, 1e5, 1e9, 1, 12, 8, 3},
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

/* Moves a case to the end of the `*chosen` first ones, and keeps the others in their order. */
static void choose(generator *g, const test_case *c, size_t *chosen) {
    test_case *next = g->cases.items + *chosen;
    if (!c || c < next)
        return;
    test_case moved = *c;
    memmove(next + 1, next, (size_t)(c - next) * sizeof(*c));
    *next = moved;
    ++*chosen;
}

/* The dearest case among those nearest to `value` on the side of `sign`; NULL if there is none. */
static const test_case *nearest_beside(const generator *g, int param, int64_t value, int sign) {
    const test_case *nearest = NULL;
    int64_t least = INT64_MAX;
    for (const test_case *c = g->cases.items; c < g->cases.items + g->cases.count; c++) {
        int64_t distance = sign * (c->params[param].integer - value);
        if (distance > 0 && distance <= least)
            nearest = c, least = distance;
    }
    return nearest;
}

/* Both sides of each landmark, first of those that the source compares a size with. */
static void choose_at_landmarks(generator *g, size_t most, size_t *chosen) {
    for (int named = 1; named >= 0; named--) {
        for (size_t i = 0; i < g->landmarks.count; i++) {
            landmark mark = g->landmarks.items[i];
            int param = named ? mark.param : mark.param < 0 ? generator_width(g) : -1;
            for (int sign = -1; param >= 0 && sign <= 1 && *chosen < most; sign += 2)
                choose(g, nearest_beside(g, param, mark.value, sign), chosen);
        }
    }
}

/* Most races need several groups and several trips round a loop, so this keeps the longest sum and
 * the case that is largest in every size. Others lie on one path only: hence the landmarks, and an
 * even spread from cheap to dear. */
static void sample_for_races(generator *g, size_t most) {
    const test_case *all = g->cases.items, *longest = all, *roundest = all;
    size_t count = g->cases.count, chosen = 0;
    int width = generator_width(g);
    for (const test_case *c = all; width >= 0 && c < all + count; c++)
        if (least_size(g, c) > 1 && c->params[width].integer >= longest->params[width].integer)
            longest = c;
    choose(g, longest, &chosen);
    for (const test_case *c = all; c < all + count; c++)
        if (least_size(g, c) >= least_size(g, roundest))
            roundest = c;
    choose(g, roundest, &chosen);
    choose_at_landmarks(g, most * 2 / 3, &chosen);
    for (size_t first = chosen, i = 0; first + i < most; i++)
        choose(g, all + first + (2 * i + 1) * (count - first) / (2 * (most - first)), &chosen);
    g->cases.count = chosen;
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
    if (g->request->effort != EFFORT_SANITIZE && g->request->effort != EFFORT_RANDOM)
        generator_ensure_variety(g);
    return true;
}

static bool explain_no_case(generator *g, tl_error *err) {
    const kernel *k = g->request->k;
    if (g->repair.had_error) {
        *err = g->repair.error;
        return false;
    }
    test_case c = generator_uniform_case(g, 64);
    if (g->sizes && (case_has_files(&c) || g->op->own) && !case_complete(&c, err))
        return false;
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

/* A pattern changes nothing where every input that takes one comes from a file. */
static unsigned patterns_for(const shape_request *request) {
    const test_case *c = &request->fixed;
    unsigned all = c->op->def->patterns | c->op->def->advisory_patterns, drawn = 0;
    if (request->patterns || !case_has_files(c))
        return request->patterns ? request->patterns : all;
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (!c->files[i])
            drawn |= c->op->tensors[i].def->role == OP_DATA ? all : OP_PLAIN_PATTERNS;
    return (all & drawn & ~OP_PATTERN(EXACT)) | 1U << c->pattern;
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
                   .patterns = patterns_for(request)};
    g.start.types = k->types;
    if (k->op->own && !request->patterns)
        g.start.tentative_patterns = k->op->own->default_patterns;
    /* These show any misplaced element; zeros or masks could hide one. */
    g.plain_patterns = g.patterns & def->patterns & (OP_PLAIN_PATTERNS | OP_PATTERN(EXACT));
    g.plain_patterns = g.plain_patterns ? g.plain_patterns : g.patterns;
    g.repair = repairer_new(k, request->device, g.sizes | g.options);
    g.landmarks = landmarks_find(k);
    g.level.total /= __builtin_popcount(request->dtypes);
    if (request->effort == EFFORT_SANITIZE) /* each case costs a process */
        g.level.most = MAX(g.level.most / (size_t)__builtin_popcount(request->dtypes),
                           LEAST_SANITIZED_PER_DTYPE);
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
        if (ok)
            generator_add_declared(&g, left == request->dtypes ? notes : NULL);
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
