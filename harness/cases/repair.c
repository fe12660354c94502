#include "harness/cases/repair.h"

#include "harness/cases/layouts.h"
#include "harness/model/device_variables.h"

#include <stdlib.h>

enum { MOST_STEPS = 12, RESTARTS = 24, MOST_CONSTANTS = 24, MULTIPLES = 8, SCAN = 1024 };
/* A size of 1 hides every fault in a stride, so a size of 2 is worth this many budgets. */
enum { SECOND_ROW = 8 };
static const int64_t LARGEST_VALUE = (int64_t)1 << 40;

typedef struct {
    int param;
    int64_t value;
    double score; /* lower is better */
} move;

/* The search for the best single change that makes one clause hold. */
typedef struct {
    repairer *r;
    test_case *c;
    const expr *clause;
    unsigned keep, moved;
    move best;
} search;

static void add_constant(repairer *r, int64_t value) {
    bool known = value < 0 || value > LARGEST_VALUE || r->constants.count == MOST_CONSTANTS;
    for (size_t i = 0; i < r->constants.count; i++)
        known |= r->constants.items[i] == value;
    if (!known)
        ARRAY_PUSH(&r->constants, value);
}

static void collect_constants(repairer *r, const expr *e, const number *variables) {
    number value;
    tl_error ignored;
    if (!(e->variables & PARAM_VARIABLES) && expr_eval(e, variables, &value, &ignored) &&
        !value.is_real)
        add_constant(r, value.integer);
    for (int i = 0; i < 3 && e->operands[i]; i++)
        collect_constants(r, e->operands[i], variables);
}

repairer repairer_new(const kernel *k, const device_info *device, unsigned free) {
    repairer r = {.k = k, .device = device, .free = free, .random = pcg_seed(1, 1)};
    for (size_t i = 0; i < k->op->require.count; i++)
        ARRAY_PUSH(&r.clauses, k->op->require.items[i]);
    for (size_t i = 0; i < k->clause_count; i++)
        if (!(k->clauses[i]->variables & STRIDE_VARIABLES) && /* those are for layout_fit */
            (device || !(k->clauses[i]->variables >> VARIABLE_SUBGROUP_SIZE)))
            ARRAY_PUSH(&r.clauses, k->clauses[i]);
    for (int type = 0; type < DTYPE_COUNT; type++) {
        number variables[VARIABLE_COUNT];
        kernel_variables(k, &(test_case){.dtype = (dtype)type}, device, variables);
        for (size_t i = 0; k->dtypes >> type & 1 && i < r.clauses.count; i++)
            collect_constants(&r, r.clauses.items[i], variables);
    }
    return r;
}

void repairer_free(repairer *r) {
    free(r->clauses.items);
    free(r->constants.items);
}

static bool resolve(const repairer *r, test_case *c, number *variables) {
    tl_error ignored;
    bool ok = case_resolve(c, variables, &ignored);
    if (r->device)
        kernel_set_device(r->k, r->device, variables);
    return ok;
}

static bool holds(const expr *clause, const number *variables) {
    number value;
    tl_error ignored;
    return expr_eval(clause, variables, &value, &ignored) && number_value(value) != 0;
}

static const expr *first_broken(repairer *r, test_case *c) {
    number variables[VARIABLE_COUNT], value;
    resolve(r, c, variables);
    for (size_t i = 0; i < r->clauses.count; i++) {
        if (holds(r->clauses.items[i], variables))
            continue;
        tl_error err;
        if (i >= c->op->require.count && !expr_eval(r->clauses.items[i], variables, &value, &err))
            r->had_error = true, r->error = err;
        return r->clauses.items[i];
    }
    return NULL;
}

static void consider(search *s, int param, int64_t value) {
    test_case *c = s->c;
    number before = c->params[param], variables[VARIABLE_COUNT];
    unsigned given = c->given, bit = PARAM_BIT(param);
    if (value < ((c->op->sizes & bit) != 0) || value > LARGEST_VALUE)
        return;
    double score = fabs(log2((double)(value + 1) / (fabs(number_value(before)) + 1))) + 0.01;
    score = score * (s->keep & bit ? 8 : 1) + (s->keep & bit ? 6 : 0) + (s->moved & bit ? 30 : 0);
    if (score >= s->best.score)
        return;
    case_set(c, param, number_integer(value));
    if (resolve(s->r, c, variables) && holds(s->clause, variables)) {
        for (size_t i = 0; i < s->r->clauses.count; i++)
            score += holds(s->r->clauses.items[i], variables) ? 0 : 100;
        if (score < s->best.score)
            s->best = (move){param, value, score};
    }
    c->params[param] = before;
    c->given = given;
}

/* Values that a clause with `anchor` in it is likely to accept. */
static void consider_around(search *s, int param, int64_t now, int64_t anchor) {
    for (int64_t step = -1; step <= 1; step++)
        consider(s, param, anchor + step);
    for (int64_t i = 0; anchor > 1 && i < MULTIPLES; i++)
        consider(s, param, (now / anchor + i) * anchor);
    for (size_t i = 0; anchor > 1 && i < s->r->constants.count; i++) {
        int64_t other = s->r->constants.items[i], product = 0;
        if (other < 1 || __builtin_mul_overflow(anchor, other, &product) || product > LARGEST_VALUE)
            continue;
        consider(s, param, product);
        consider(s, param, ROUND_UP(now, product));
        consider(s, param, anchor / other);
        consider(s, param, anchor + other);
        consider(s, param, now / anchor * anchor + other);
    }
}

static void consider_param(search *s, int param) {
    const test_case *c = s->c;
    int64_t now = (int64_t)MIN(number_value(c->params[param]), (double)LARGEST_VALUE);
    for (int64_t step = 1; step <= 4; step++) {
        consider(s, param, now + step);
        consider(s, param, now - step);
    }
    for (size_t i = 0; i < s->r->constants.count; i++)
        consider_around(s, param, now, s->r->constants.items[i]);
    for (int other = 0; other < c->op->param_count; other++)
        if (other != param && s->clause->variables >> other & 1 && !c->params[other].is_real)
            consider_around(s, param, now, c->params[other].integer);
    for (int64_t power = 1; power < LARGEST_VALUE; power *= 2)
        consider(s, param, power);
}

/* The free parameters that a clause reads, directly or through a default or a derived value. */
static unsigned levers(const repairer *r, const test_case *c, const expr *clause) {
    uint64_t variables = clause->variables;
    for (int i = c->op->param_count; i-- > 0;)
        if (variables >> i & 1 && c->op->params[i].value && !(c->given & PARAM_BIT(i)))
            variables |= c->op->params[i].value->variables;
    return (unsigned)variables & r->free;
}

/* `theta == 500000.0` or `eps == 1e-6`: no search over integers finds these. */
static bool pin_real(const repairer *r, test_case *c, const expr *clause) {
    number variables[VARIABLE_COUNT], value;
    tl_error ignored;
    resolve(r, c, variables);
    for (int side = 0; clause->kind == EXPR_EQUAL && side < 2; side++) {
        const expr *name = clause->operands[side];
        if (name->kind == EXPR_VARIABLE && name->variables & r->free &&
            variables[name->variable].is_real &&
            expr_eval(clause->operands[!side], variables, &value, &ignored)) {
            case_set(c, name->variable, value);
            return true;
        }
    }
    return false;
}

static bool descend(repairer *r, test_case *c, unsigned keep, unsigned *stuck) {
    unsigned moved = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        search s = {r, c, first_broken(r, c), keep, moved, {.score = INFINITY}};
        if (!s.clause)
            return true;
        if (pin_real(r, c, s.clause))
            continue;
        unsigned params = *stuck = levers(r, c, s.clause);
        for (unsigned left = params; left; left &= left - 1)
            consider_param(&s, __builtin_ctz(left));
        for (unsigned left = params; left && isinf(s.best.score); left &= left - 1) {
            int param = __builtin_ctz(left);
            for (int64_t i = 1; i <= SCAN; i++)
                consider(&s, param, (int64_t)MIN(number_value(c->params[param]), 0x1p40) + i);
        }
        if (isinf(s.best.score))
            return false;
        case_set(c, s.best.param, number_integer(s.best.value));
        moved |= PARAM_BIT(s.best.param);
    }
    return false;
}

bool repair_case(repairer *r, test_case *c, unsigned keep) {
    tl_error ignored;
    for (int attempt = 0; attempt <= RESTARTS; attempt++) {
        unsigned stuck = 0;
        if (descend(r, c, keep, &stuck))
            return case_complete(c, &ignored) && layout_fit(r->k, r->device, c);
        if (!stuck)
            return false;
        /* Some clauses need two changes at once: start again from the header's constants. */
        for (; stuck; stuck &= stuck - 1) {
            size_t pick = pcg_below(&r->random, r->constants.count + 1);
            int64_t value = pick < r->constants.count ? r->constants.items[pick]
                                                      : (int64_t)pcg_below(&r->random, 64);
            case_set(c, __builtin_ctz(stuck), number_integer(MAX(value, 1)));
        }
    }
    return false;
}

void repair_cost(repairer *r, test_case *c, unsigned keep, double budget) {
    unsigned candidates = r->free & c->op->sizes & ~keep;
    while (candidates && case_cost(c) > budget) {
        int largest = __builtin_ctz(candidates);
        for (int i = largest; i < c->op->param_count; i++)
            if (candidates & PARAM_BIT(i) && c->params[i].integer > c->params[largest].integer)
                largest = i;
        test_case smaller = *c;
        case_set(&smaller, largest, number_integer((c->params[largest].integer + 1) / 2));
        bool hides_strides = c->params[largest].integer == 2 && case_cost(c) <= SECOND_ROW * budget;
        bool ok = !hides_strides && repair_case(r, &smaller, keep | PARAM_BIT(largest)) &&
                  case_cost(&smaller) < case_cost(c);
        for (int i = 0; ok && i < c->op->param_count; i++)
            ok = !(keep & PARAM_BIT(i)) ||
                 number_value(smaller.params[i]) == number_value(c->params[i]);
        if (ok)
            *c = smaller;
        else
            candidates &= ~PARAM_BIT(largest);
    }
}
