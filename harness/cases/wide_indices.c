/* A cache of pages costs no work, however many it has, so a case can have more than an index in 16
 * bits tells apart. */
#include "harness/cases/generator.h"

#include "harness/cases/sizes.h"
#include "harness/cases/sparse_inputs.h"

enum { MANY = 3 * PAST_16_BITS, FEW = 4 };
static const double MOST_WHOLE_COST = 2.5e8;

/* The free sizes that bound an index and add no work, and that the sweeps leave small. */
static unsigned pool_sizes(const generator *g) {
    const op_spec *op = g->op;
    unsigned pools = 0;
    FOR_EACH_TENSOR (i, op->inputs)
        if (op->tensors[i].high && !DTYPES[op->tensors[i].dtype].is_float)
            pools |= (unsigned)op->tensors[i].high->variables & g->sizes;
    pools &= ~(unsigned)op->flops->variables;
    FOR_EACH_TENSOR (i, op->outputs)
        for (int d = 0; d < op->tensors[i].rank; d++)
            pools &= ~(unsigned)op->tensors[i].dims[d]->variables;
    for (unsigned left = pools; left; left &= left - 1)
        if (size_reach(&op->params[__builtin_ctz(left)]) >= PAST_16_BITS)
            pools &= ~(left & -left);
    return pools;
}

static int64_t largest_count(const test_case *c) {
    int64_t largest = 0;
    for (int i = 0; i < c->op->tensor_count; i++)
        largest = MAX(largest, c->tensors[i].count);
    return largest;
}

/* Indices are drawn at random, so the sizes that leave the pool as it is grow to give several. */
static bool make_case(generator *g, int pool, test_case *c) {
    *c = generator_uniform_case(g, 1);
    c->pattern = (op_pattern)__builtin_ctz(g->plain_patterns);
    case_set(c, pool, number_integer(MANY));
    if (!repair_case(&g->repair, c, PARAM_BIT(pool)))
        return false;
    for (unsigned left = g->sizes; left; left &= left - 1) {
        int param = __builtin_ctz(left);
        test_case grown = *c;
        if (c->params[param].integer >= FEW)
            continue;
        case_set(&grown, param, number_integer(FEW));
        if (repair_case(&g->repair, &grown, PARAM_BIT(pool) | PARAM_BIT(param)) &&
            largest_count(&grown) == largest_count(c))
            *c = grown;
    }
    return c->params[pool].integer >= PAST_16_BITS && largest_count(c) <= INT32_MAX;
}

void generator_add_wide_indices(generator *g) {
    const shape_request *request = g->request;
    for (unsigned left = g->op->own ? 0 : pool_sizes(g); left; left &= left - 1) {
        test_case c;
        if (!make_case(g, __builtin_ctz(left), &c))
            continue;
        c.options.ends = case_cost(&c) > MOST_WHOLE_COST;
        if (!c.options.ends && request->past_caps) /* so that it has steps of its own */
            ARRAY_PUSH(request->past_caps, c);
        else if (!c.options.ends || (request->device->is_simulated && inputs_can_be_sparse(&c) &&
                                     !language_is_host(request->k->source.language)))
            ARRAY_PUSH(&g->cases, c);
    }
}
