#include "harness/cases/layouts.h"

#include "harness/model/device_variables.h"

#include "harness/load/python_op.h"

#include <string.h>

enum { LARGEST_MULTIPLE = 256, LARGEST_GAP = 7, MOST_GROWTH = 8, SPARE_BYTES = 1 << 20 };
/* Equal terms err the same way in a sum, which no limit allows for in a long one. */
enum { LONGEST_BROADCAST = 64 };

/* The search for strides under which fewer clauses are broken. */
typedef struct {
    const kernel *k;
    const device_info *device;
    unsigned held; /* TENSOR_BITs of those whose strides must stay */
    test_case *c;
    int broken;
} fitting;

static bool is_named(const kernel *k, stride_id id) {
    return k->named_strides[id.tensor] >> id.dim & 1;
}

static int count_broken(const fitting *f, const test_case *c) {
    number variables[VARIABLE_COUNT], value;
    tl_error ignored;
    int broken = 0;
    kernel_variables(f->k, c, f->device, variables);
    for (size_t i = 0; i < f->k->clause_count; i++) {
        const expr *clause = f->k->clauses[i];
        if (clause->variables & STRIDE_VARIABLES &&
            (f->device || !(clause->variables >> VARIABLE_SUBGROUP_SIZE)))
            broken += !expr_eval(clause, variables, &value, &ignored) || number_value(value) == 0;
    }
    return broken;
}

/* A kernel takes a stride that it does not name to be the next one times that dimension's size. */
static bool keeps_assumptions(const kernel *k, const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    for (int d = 0; d + 1 < shape->rank; d++)
        if (!is_named(k, (stride_id){tensor, d}) && shape->dims[d] > 1 &&
            shape->strides[d] != shape->strides[d + 1] * MAX(shape->dims[d + 1], 1))
            return false;
    return !(case_changed_strides(c, tensor) & ~k->named_strides[tensor]);
}

static bool complete(const kernel *k, test_case *c, int tensor) {
    tl_error ignored;
    return case_complete(c, &ignored) && keeps_assumptions(k, c, tensor) &&
           (case_distinct_share(c, tensor) == 1 || !kernel_writes(k, tensor));
}

static void set_rule(test_case *c, stride_id id, int factor, int64_t gap, int multiple) {
    stride_rule *rule = &c->stride_rules[id.tensor][id.dim];
    *rule = (stride_rule){.factor = (uint8_t)factor,
                          .gap = (int32_t)gap,
                          .multiple = (uint16_t)multiple,
                          .swapped_with = rule->swapped_with};
}

static bool swap(const kernel *k, test_case *c, stride_id id, int other) {
    stride_rule *rules = c->stride_rules[id.tensor];
    if (other == id.dim || !is_named(k, (stride_id){id.tensor, other}))
        return false;
    int at_own = id.dim + rules[id.dim].swapped_with, at_other = other + rules[other].swapped_with;
    rules[id.dim].swapped_with = (int8_t)(at_other - id.dim);
    rules[other].swapped_with = (int8_t)(at_own - other);
    return true;
}

static bool offer(fitting *f, test_case *changed, int tensor) {
    int broken = complete(f->k, changed, tensor) ? count_broken(f, changed) : f->broken;
    if (broken >= f->broken)
        return false;
    *f->c = *changed;
    f->broken = broken;
    return true;
}

/* `stride(y, 0) == stride(x, 0)` or `stride(x, 0) == 3 * cols` says what the stride must be. */
static bool pin(fitting *f, const expr *name, const expr *other) {
    number variables[VARIABLE_COUNT];
    int64_t stride = 0;
    tl_error ignored;
    if (name->kind != EXPR_VARIABLE || name->variable < VARIABLE_STRIDES)
        return false;
    stride_id id = stride_of_variable(name->variable);
    kernel_variables(f->k, f->c, f->device, variables);
    if (f->held & TENSOR_BIT(id.tensor) ||
        !expr_eval_integer(other, variables, 0, &stride, &ignored) || stride > INT32_MAX)
        return false;
    test_case changed = *f->c;
    set_rule(&changed, id, 0, stride, 1);
    return offer(f, &changed, id.tensor);
}

/* Lays a tensor out like one of the same rank. */
static bool imitate(fitting *f, int tensor, int model) {
    test_case changed = *f->c;
    if (model == tensor || changed.tensors[model].rank != changed.tensors[tensor].rank ||
        case_gives_strides(&changed, model))
        return false;
    memcpy(changed.stride_rules[tensor], f->c->stride_rules[model],
           sizeof(changed.stride_rules[0]));
    return offer(f, &changed, tensor);
}

/* Makes one stride that is not held follow those that are. */
static bool follow(fitting *f) {
    const kernel *k = f->k;
    FOR_EACH_TENSOR (tensor, kernel_strided_tensors(k) & ~f->held)
        FOR_EACH_TENSOR (model, f->held)
            if (imitate(f, tensor, model))
                return true;
    for (size_t i = 0; i < k->clause_count; i++) {
        const expr *const *sides = k->clauses[i]->operands;
        if (k->clauses[i]->kind == EXPR_EQUAL &&
            (pin(f, sides[0], sides[1]) || pin(f, sides[1], sides[0])))
            return true;
    }
    return false;
}

/* A change may break a clause that ties two tensors together, until the other one follows. */
static bool offer_with_followers(fitting *f, test_case *changed, int tensor) {
    if (!complete(f->k, changed, tensor))
        return false;
    fitting after = {f->k, f->device, f->held | TENSOR_BIT(tensor), changed,
                     count_broken(f, changed)};
    while (after.broken && follow(&after))
        continue;
    return offer(f, changed, tensor);
}

static bool pad_or_swap(fitting *f, stride_id id) {
    const stride_rule now = f->c->stride_rules[id.tensor][id.dim];
    for (int multiple = 2; multiple <= LARGEST_MULTIPLE; multiple *= 2) {
        test_case changed = *f->c;
        set_rule(&changed, id, MAX(now.factor, 1), now.factor ? now.gap : 0, multiple);
        if (offer_with_followers(f, &changed, id.tensor))
            return true;
    }
    for (int other = 0; other < id.dim; other++) {
        test_case changed = *f->c;
        if (swap(f->k, &changed, id, other) && offer_with_followers(f, &changed, id.tensor))
            return true;
    }
    return false;
}

static bool improve(fitting *f) {
    if (follow(f))
        return true;
    FOR_EACH_TENSOR (tensor, kernel_strided_tensors(f->k) & ~f->held)
        for (unsigned left = f->k->named_strides[tensor]; left; left &= left - 1)
            if (pad_or_swap(f, (stride_id){tensor, __builtin_ctz(left)}))
                return true;
    return false;
}

static bool fit_around(const kernel *k, const device_info *device, unsigned held, test_case *c) {
    fitting f = {k, device, held, c, 0};
    FOR_EACH_TENSOR (tensor, kernel_strided_tensors(k))
        f.held |= case_gives_strides(c, tensor) ? TENSOR_BIT(tensor) : 0;
    f.broken = count_broken(&f, c);
    while (f.broken && improve(&f))
        continue;
    return !f.broken;
}

bool layout_fit(const kernel *k, const device_info *device, test_case *c) {
    return !kernel_strided_tensors(k) || fit_around(k, device, 0, c);
}

/* Repeats would break what integers, structures and a user's `adjust` may promise. */
static bool may_broadcast(const test_case *c, stride_id id) {
    const tensor_shape *shape = &c->tensors[id.tensor];
    const op_origin *own = c->op->own;
    bool may = DTYPES[shape->dtype].is_float && shape->dims[id.dim] <= LONGEST_BROADCAST &&
               OP_PLAIN_PATTERNS >> c->pattern & 1 && !c->op->tensors[id.tensor].structure &&
               c->op->tensors[id.tensor].def->forward != OP_FORWARD_SAVED &&
               !(own && (c->op->def->adjust_input || python_op_has(own->host, PYTHON_ADJUST)));
    FOR_EACH_TENSOR (other, c->op->inputs & ~TENSOR_BIT(id.tensor))
        may &= case_distinct_share(c, other) == 1;
    return may;
}

static bool apply(const kernel *k, stride_id id, layout_kind kind, int multiple, pcg *random,
                  test_case *c) {
    int rank = c->tensors[id.tensor].rank, first = (int)pcg_below(random, (uint64_t)rank);
    switch (kind) {
    case LAYOUT_PADDED:
        set_rule(c, id, 1, 1 + (int64_t)pcg_below(random, LARGEST_GAP), multiple);
        return true;
    case LAYOUT_SLICED: set_rule(c, id, 2 + (int)pcg_below(random, 2), 0, multiple); return true;
    case LAYOUT_BROADCAST: set_rule(c, id, 0, 0, 1); return may_broadcast(c, id);
    default:
        for (int i = 0; i < rank; i++)
            if (swap(k, c, id, (first + i) % rank))
                return true;
        return false;
    }
}

static bool is_modest(const test_case *c, int tensor) {
    const tensor_shape *shape = &c->tensors[tensor];
    if (!shape->is_strided)
        return true;
    strided layout = case_strided(c, tensor);
    return strided_image_bytes(&layout) <= MOST_GROWTH * shape->bytes + SPARE_BYTES;
}

bool layout_change(const kernel *k, const device_info *device, stride_id id, layout_kind kind,
                   pcg *random, test_case *c) {
    /* Odd strides break vector loads, and round ones reach the paths that are made for those. */
    static const int FIRST_MULTIPLES[] = {1, 1, 4, 16};
    bool is_last = id.dim + 1 == c->tensors[id.tensor].rank;
    int multiple = is_last ? 1 : FIRST_MULTIPLES[pcg_below(random, COUNT_OF(FIRST_MULTIPLES))];
    for (; !case_gives_strides(c, id.tensor) && multiple <= LARGEST_MULTIPLE; multiple *= 2) {
        test_case changed = *c;
        if (!apply(k, id, kind, multiple, random, &changed) || !complete(k, &changed, id.tensor))
            continue;
        /* A transposed tensor's rows may need padding of their own. */
        bool fits = fit_around(k, device, TENSOR_BIT(id.tensor), &changed) ||
                    (kind == LAYOUT_TRANSPOSED && fit_around(k, device, 0, &changed));
        if (fits && is_modest(&changed, id.tensor)) {
            *c = changed;
            return true;
        }
    }
    return false;
}
