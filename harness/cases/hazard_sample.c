/* Each case has traits, such as its build or a size that is ragged and spans several groups. The
 * sample takes one case after another that adds the most traits for its cost. */
#include "harness/cases/hazard_sample.h"

#include "base/numbering.h"
#include "harness/cases/group_spread.h"
#include "harness/cases/landmarks.h"
#include "harness/model/job.h"

#include <stdlib.h>
#include <string.h>

typedef enum {
    TRAIT_BUILD,
    TRAIT_BUSY,     /* of a build: several groups, and sizes that are ragged and beyond a group */
    TRAIT_SIZE,     /* its magnitude, and what it is a multiple of */
    TRAIT_PAIR,     /* the magnitudes of two sizes */
    TRAIT_ROUNDS,   /* how often a group's threads go into a size */
    TRAIT_BRANCH,   /* the side of a constant that the source compares the size with */
    TRAIT_CONSTANT, /* the same for any other constant, which may be a tile's size */
    TRAIT_GRID,     /* which axes have several groups */
    TRAIT_OPTION,
    TRAIT_PATTERN,
    TRAIT_COUNT
} trait_kind;

static const double WEIGHTS[TRAIT_COUNT] = {
    [TRAIT_BUILD] = 16, [TRAIT_BUSY] = 8,   [TRAIT_SIZE] = 1,       [TRAIT_PAIR] = 2,
    [TRAIT_ROUNDS] = 3, [TRAIT_BRANCH] = 6, [TRAIT_CONSTANT] = 0.5, [TRAIT_GRID] = 4,
    [TRAIT_OPTION] = 6, [TRAIT_PATTERN] = 1};

enum { CHEAP_STEPS = 8000 };

typedef struct {
    size_t index;
    double weight;
} trait;

typedef struct {
    ARRAY(trait) traits; /* the build is the first; none if the case cannot run */
    double steps;        /* a guess */
    bool is_degenerate, is_chosen;
} candidate;

typedef struct {
    const sample_request *request;
    landmark_list landmarks;
    numbering traits;
    bound_kernel *bound;
} survey;

static void add_trait(survey *all, candidate *one, trait_kind kind, int64_t what, int64_t how) {
    const int64_t key[] = {kind, what, how};
    size_t index = numbering_add(&all->traits, (const char *)key, sizeof(key));
    ARRAY_PUSH(&one->traits, (trait){index, WEIGHTS[kind]});
}

/* 0 for a size of at most 1, and one more for each factor of 2^bits. */
static int64_t magnitude(int64_t size, int bits) {
    return size <= 1 ? 0 : 1 + (63 - __builtin_clzll((uint64_t)size)) / bits;
}

static int64_t evenness(int64_t size) {
    return size % 2 ? 0 : size % 8 ? 1 : size % 32 ? 2 : 3;
}

static int64_t side_of(int64_t size, int64_t mark) {
    return (size >= mark) + (size > mark) + (size / 2 > mark);
}

static void add_size_traits(survey *all, candidate *one, const test_case *c, int param,
                            int64_t group) {
    int64_t size = c->params[param].integer;
    add_trait(all, one, TRAIT_SIZE, param, 4 * magnitude(size, 2) + evenness(size));
    add_trait(all, one, TRAIT_ROUNDS, param, 2 * side_of(size, group) + (size % group != 0));
    for (unsigned left = c->op->sizes & (PARAM_BIT(param) - 1); left; left &= left - 1)
        add_trait(all, one, TRAIT_PAIR, param * OP_MAX_PARAMS + __builtin_ctz(left),
                  64 * magnitude(size, 3) + magnitude(c->params[__builtin_ctz(left)].integer, 3));
    for (size_t i = 0; i < all->landmarks.count; i++) {
        landmark mark = all->landmarks.items[i];
        if (mark.param == param || mark.param < 0)
            add_trait(all, one, mark.param < 0 ? TRAIT_CONSTANT : TRAIT_BRANCH,
                      (int64_t)i * OP_MAX_PARAMS + param, side_of(size, mark.value));
    }
    one->is_degenerate |= size <= 1;
}

typedef struct {
    int64_t group, wide_axes; /* of the first stage: its threads; a bit for each axis */
    double threads;           /* of all stages */
} launch_extent;

static launch_extent extent_of(const job *j) {
    launch_extent extent = {0};
    for (const job_stage *stage = j->stages + j->stage_count; stage-- > j->stages;) {
        double threads = 1, group = 1;
        extent.wide_axes = 0;
        for (int d = 0; d < 3; d++) {
            int64_t local = stage_local_size(stage, d), groups = stage_groups(stage, d);
            group *= (double)local;
            threads *= (double)groups * (double)local;
            extent.wide_axes |= (groups > 1) << d;
        }
        extent.group = (int64_t)MIN(group, INT32_MAX);
        extent.threads += threads;
    }
    return extent;
}

static void describe(survey *all, const test_case *c, candidate *one) {
    const sample_request *request = all->request;
    arena pool = {0};
    tl_error ignored; /* the plan says why it cannot run */
    bool can_run = kernel_bind(&pool, request->k, c, request->device, all->bound, &ignored);
    arena_free(&pool);
    if (!can_run)
        return;
    launch_extent extent = extent_of(&all->bound->job);
    int64_t build = (int64_t)bound_build_digest(all->bound, request->device).low;
    bool goes_round = false;
    one->steps = case_guess_steps(c, extent.threads);
    add_trait(all, one, TRAIT_BUILD, build, 0);
    add_trait(all, one, TRAIT_GRID, extent.wide_axes, 0);
    add_trait(all, one, TRAIT_PATTERN, c->pattern, 0);
    for (unsigned left = c->op->sizes; left; left &= left - 1) {
        int64_t size = c->params[__builtin_ctz(left)].integer;
        add_size_traits(all, one, c, __builtin_ctz(left), extent.group);
        goes_round |= size > extent.group && size % extent.group;
    }
    for (unsigned left = request->k->named_options; left; left &= left - 1)
        add_trait(all, one, TRAIT_OPTION, __builtin_ctz(left),
                  case_changed_options(c) >> __builtin_ctz(left) & 1);
    if (goes_round && extent.wide_axes && !one->is_degenerate)
        add_trait(all, one, TRAIT_BUSY, build, 0);
}

static double appeal(const candidate *one, const bool *covered) {
    double gain = 0;
    FOR_EACH (each, one->traits)
        gain += covered[each.index] ? 0 : each.weight;
    return gain * (one->is_degenerate ? 0.5 : 1) / sqrt(1 + one->steps / CHEAP_STEPS);
}

/* The index of the best candidate; `count` if none adds anything. */
static size_t find_best(const sample_request *request, const candidate *all, size_t count,
                        const bool *covered, size_t builds) {
    size_t best = count;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const candidate *one = &all[i];
        if (one->is_chosen || !one->traits.count || one->steps > request->most_steps ||
            (builds == request->most_builds && !covered[one->traits.items[0].index]))
            continue;
        double own = appeal(one, covered);
        if (own > most)
            best = i, most = own;
    }
    return best;
}

size_t hazard_sample_choose(const sample_request *request, case_list *cases) {
    survey all = {request, landmarks_find(request->k), {0}, xmalloc(sizeof(bound_kernel))};
    candidate *candidates = xcalloc(cases->count, sizeof(candidate));
    for (size_t i = 0; i < cases->count; i++)
        describe(&all, &cases->items[i], &candidates[i]);
    bool *covered = xcalloc(all.traits.count, sizeof(bool));
    case_list ordered = {0};
    for (size_t builds = 0; ordered.count < request->most_cases;) {
        size_t best = find_best(request, candidates, cases->count, covered, builds);
        if (best == cases->count)
            break;
        builds += !covered[candidates[best].traits.items[0].index];
        FOR_EACH (each, candidates[best].traits)
            covered[each.index] = true;
        candidates[best].is_chosen = true;
        ARRAY_PUSH(&ordered, cases->items[best]);
    }
    size_t chosen = MIN(MAX(ordered.count, 1), cases->count);
    for (size_t i = 0; i < cases->count; i++) {
        if (!candidates[i].is_chosen)
            ARRAY_PUSH(&ordered, cases->items[i]);
        free(candidates[i].traits.items);
    }
    free(cases->items);
    *cases = ordered;
    free(covered);
    free(candidates);
    free(all.bound);
    free(all.landmarks.items);
    numbering_free(&all.traits);
    return chosen;
}

static int sizes_beyond(const test_case *c, int64_t side) {
    int count = 0;
    for (unsigned left = c->op->sizes; left; left &= left - 1)
        count += c->params[__builtin_ctz(left)].integer > side;
    return count;
}

static void take(case_list *cases, test_case *one, case_list *taken) {
    ARRAY_PUSH(taken, *one);
    cases->count--;
    memmove(one, one + 1, (size_t)(cases->items + cases->count - one) * sizeof(*one));
}

case_list hazard_sample_take_several_groups(const sample_request *request, case_list *cases,
                                            size_t sample) {
    group_spread known = {0};
    case_list taken = {0};
    for (size_t i = 0; i < cases->count; i++) {
        group_spread spread = group_spread_of(request->k, &cases->items[i], request->device);
        if (group_spread_raise(&known, &spread) && i >= sample)
            take(cases, &cases->items[i--], &taken);
    }
    return taken;
}

static void take_longest_sum(case_list *cases, size_t sample, case_list *taken) {
    test_case *best = cases->items;
    for (test_case *c = best; c < cases->items + cases->count; c++)
        if (c->terms > best->terms || (c->terms == best->terms && case_cost(c) < case_cost(best)))
            best = c;
    if (cases->count && best >= cases->items + sample && best->terms > 1)
        take(cases, best, taken);
}

case_list hazard_sample_take_many_tiles(case_list *cases, size_t sample) {
    enum { LEAST_SIDE = 64, LARGEST_SIDE = 256 };
    case_list taken = {0};
    for (int64_t side = LARGEST_SIDE; side >= LEAST_SIDE && cases->count; side /= 2) {
        test_case *best = cases->items, *end = cases->items + cases->count;
        for (test_case *c = best; c < end; c++) {
            int lead = sizes_beyond(c, side) - sizes_beyond(best, side);
            best = lead > 0 || (!lead && case_cost(c) < case_cost(best)) ? c : best;
        }
        if (best >= cases->items + sample && sizes_beyond(best, side) >= 2)
            take(cases, best, &taken);
    }
    take_longest_sum(cases, sample, &taken);
    return taken;
}
