#include "harness/cases/builds.h"

#include "harness/model/job.h"

#include <stdlib.h>

typedef struct {
    digest key;
    test_case example;
    double size; /* of the parameters that feed the build */
    size_t cases;
    bool chosen;
} build;

typedef ARRAY(build) build_list;

typedef struct {
    repairer *r;
    unsigned feeding;
    bound_kernel *bound;
    build_list builds;
} limiter;

/* A case that cannot be bound gets the empty key: it will be skipped, and costs no compile. */
static bool key_of(limiter *l, const test_case *c, digest *key, tl_error *err) {
    arena pool = {0};
    bool bound = kernel_bind(&pool, l->r->k, c, l->r->device, l->bound, err);
    *key = bound ? bound_build_digest(l->bound, l->r->device) : (digest){0};
    arena_free(&pool);
    return bound || err->kind == ERROR_UNSUPPORTED;
}

static build *find(const limiter *l, digest key) {
    for (size_t i = 0; i < l->builds.count; i++)
        if (digest_equal(l->builds.items[i].key, key))
            return &l->builds.items[i];
    return NULL;
}

static double feeding_size(const limiter *l, const test_case *c) {
    double size = 1;
    for (int i = 0; i < c->op->param_count; i++)
        if (l->feeding & c->op->sizes & PARAM_BIT(i))
            size *= number_value(c->params[i]);
    return size;
}

static int by_size(const void *a, const void *b) {
    const build *x = a, *y = b;
    return x->size != y->size ? (x->size > y->size) - (x->size < y->size)
                              : (x->key.low > y->key.low) - (x->key.low < y->key.low);
}

static bool is_model_size(const param_spec *param, int64_t value) {
    for (size_t i = 0; i < param->model_sizes.count; i++)
        if (param->model_sizes.items[i] == value)
            return true;
    return false;
}

/* By turns: odd sizes, sizes that take a vector path and leave a partial tile, real models'. */
static bool suits_turn(const param_spec *param, int64_t value, size_t turn) {
    switch (turn % 4) {
    case 1: return value % 16 == 8 || value % 64 == 32;
    case 2: return is_model_size(param, value);
    default: return value % 2 == 1 && (turn == 0 || value > 1);
    }
}

/* Favours values that no chosen build has, and sizes that suit the turn. */
static double appeal(const limiter *l, const build *b, size_t turn) {
    const test_case *c = &b->example;
    double score = log2((double)b->cases) / 4;
    for (unsigned left = l->feeding; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        bool is_size = c->op->sizes & PARAM_BIT(i), seen = false;
        for (const build *other = l->builds.items; other < l->builds.items + l->builds.count;
             other++)
            seen |= other->chosen &&
                    number_value(other->example.params[i]) == number_value(c->params[i]);
        score += seen ? 0 : is_size ? 1 : 4;
        score += 2 * (is_size && suits_turn(&c->op->params[i], c->params[i].integer, turn));
    }
    return score;
}

static void choose(limiter *l, size_t most, const build **chosen) {
    build *all = l->builds.items;
    size_t count = l->builds.count;
    qsort(all, count, sizeof(*all), by_size);
    for (size_t bin = 0; bin < most; bin++) {
        /* The largest has a bin of its own. */
        size_t first = bin * (count - 1) / (most - 1), end = (bin + 1) * (count - 1) / (most - 1);
        build *best = &all[first];
        size_t turn = bin ? bin + best->example.dtype : 0; /* dtypes make up for each other */
        for (size_t i = first; i < MIN(end, count); i++)
            if (appeal(l, &all[i], turn) > appeal(l, best, turn))
                best = &all[i];
        best->chosen = true;
        chosen[bin] = best;
    }
}

static bool move_onto(limiter *l, test_case *c, const build *target, double budget) {
    unsigned free = l->r->free;
    tl_error ignored;
    digest key;
    for (unsigned left = l->feeding; left; left &= left - 1)
        case_set(c, __builtin_ctz(left), target->example.params[__builtin_ctz(left)]);
    l->r->free &= ~l->feeding;
    bool ok = repair_case(l->r, c, 0);
    if (ok)
        repair_cost(l->r, c, 0, MAX(budget, 2 * case_cost(&target->example)));
    l->r->free = free;
    return ok && case_cost(c) <= MAX(4 * budget, 2 * case_cost(&target->example)) &&
           key_of(l, c, &key, &ignored) && digest_equal(key, target->key);
}

static void move_cases(limiter *l, case_list *cases, const digest *keys, size_t most,
                       double budget) {
    const build **chosen = xcalloc(most, sizeof(const build *));
    choose(l, most, chosen);
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        const build *own = find(l, keys[i]);
        test_case *c = &cases->items[i];
        /* The largest build keeps its own cases and gets no others, which would be slow. */
        if (!own || own->chosen || move_onto(l, c, chosen[i % (most - 1)], budget))
            cases->items[kept++] = *c;
    }
    cases->count = kept;
    free(chosen);
}

bool builds_limit(repairer *r, case_list *cases, size_t most, double budget, size_t *wanted,
                  tl_error *err) {
    limiter l = {r, kernel_build_params(r->k, r->device), xmalloc(sizeof(bound_kernel)), {0}};
    digest *keys = xcalloc(cases->count, sizeof(digest));
    bool ok = true;
    for (size_t i = 0; i < cases->count && (ok = key_of(&l, &cases->items[i], &keys[i], err));
         i++) {
        const test_case *c = &cases->items[i];
        build *known = find(&l, keys[i]);
        if (known)
            known->cases++;
        else if (!digest_equal(keys[i], (digest){0}))
            ARRAY_PUSH(&l.builds, (build){keys[i], *c, feeding_size(&l, c), 1, false});
    }
    *wanted = l.builds.count;
    if (ok && most >= 2 && l.builds.count > most)
        move_cases(&l, cases, keys, most, budget);
    free(keys);
    free(l.bound);
    free(l.builds.items);
    return ok;
}
