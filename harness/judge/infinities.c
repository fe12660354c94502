#include "harness/judge/infinities.h"

#include "harness/judge/unfit.h"

#include <stdlib.h>

static bool is_limit(const studied_output *o, int64_t at) {
    if (isinf(o->value[at]))
        return stands_for_infinity(o->dtype, o->value[at], o->run[at]);
    return fabs(o->run[at] - o->value[at]) <= o->limit * MAX(o->scale[at], dtype_floor(o->dtype));
}

static bool is_same(double finite, double other) {
    const double widest_rounding = 1e-9;
    return fabs(finite - other) <= widest_rounding * fabs(finite);
}

/* Whether it matters to this element that the masks are infinite, and not merely low. */
static bool feels_infinity(const studied_output *o, int64_t at) {
    return isfinite(o->run[at]) && !is_same(o->run[at], o->value[at]);
}

/* Whether an input has a mask at this index, or the element is the mask of a smaller input that may
 * be broadcast. */
static bool is_place_of_mask(const study *s, int output, int64_t at, unsigned infinite_inputs) {
    const studied_output *o = &s->of[output];
    FOR_EACH_TENSOR (i, infinite_inputs) {
        const tensor_shape *input = &s->c->tensors[i];
        if ((input->count < o->count && o->value[at] == -INFINITY) ||
            (input->count == o->count &&
             isinf(dtype_get(input->dtype, s->base->view.inputs[i].data, at))))
            return true;
    }
    return false;
}

static bool computes_with_masks(const study *s, int output, unsigned infinite_inputs) {
    for (int64_t at = 0; at < s->of[output].count; at++)
        if (feels_infinity(&s->of[output], at) && !is_place_of_mask(s, output, at, infinite_inputs))
            return true;
    return false;
}

/* A scan of one dimension is a single row. */
static int64_t spread_length(const test_case *c, int output) {
    const tensor_shape *shape = &c->tensors[output];
    bool is_scan = shape->rank == 1;
    FOR_EACH_TENSOR (i, c->op->inputs)
        is_scan &= c->tensors[i].count <= shape->count;
    return is_scan ? shape->count : output_row_length(shape);
}

static void mark_reached_rows(const studied_output *o, int64_t row) {
    for (int64_t at = 0; at < o->count; at++)
        if (!o->may_be_nan[at] && (feels_infinity(o, at) || !isfinite(o->value[at])))
            memset(o->may_be_nan + at / row * row, true, (size_t)row);
}

static unsigned find_infinite_inputs(const study *s) {
    unsigned found = 0;
    FOR_EACH_TENSOR (i, s->inputs)
        for (int64_t at = 0; at < s->c->tensors[i].count && !(found & TENSOR_BIT(i)); at++)
            if (isinf(dtype_get(s->c->tensors[i].dtype, s->base->view.inputs[i].data, at)))
                found |= TENSOR_BIT(i);
    return found;
}

/* A maximum or a log-sum-exp of a row of masks passes one of them on, so it stays as it is if
 * either half of them lies far lower still. A sum does not. This spoils the latest run. */
static unsigned find_selecting(study *s, unsigned outputs) {
    double *level[MAX_TENSORS] = {0};
    unsigned found = s->c->pattern == PATTERN_MASKED_ROWS ? outputs : 0;
    FOR_EACH_TENSOR (i, found)
        level[i] =
            memcpy(op_alloc(s->of[i].count), s->of[i].run, (size_t)s->of[i].count * sizeof(double));
    for (int half = 1; found && half <= 2; half++) {
        nudge uneven = {.bounds_infinities = true, .deep_half = half};
        found = study_try(s, &uneven, PYTHON_IN_F64) ? found : 0;
        FOR_EACH_TENSOR (i, found)
            for (int64_t at = 0; at < s->of[i].count; at++)
                if (!isnan(s->of[i].value[at]) && !is_same(s->of[i].run[at], level[i][at]))
                    found &= ~TENSOR_BIT(i);
    }
    FOR_EACH_TENSOR (i, outputs)
        free(level[i]);
    return found;
}

void infinities_study(study *s) {
    if (!expected_is_masked(s->base) || !expected_has_unfit(s->base) ||
        !study_try(s, &(nudge){.bounds_infinities = true}, PYTHON_IN_F64))
        return;
    unsigned infinite_inputs = find_infinite_inputs(s), excused = 0;
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        for (int64_t at = 0; at < o->count; at++)
            if (!is_limit(o, at))
                o->least[at] = NAN;
        if (computes_with_masks(s, i, infinite_inputs)) {
            mark_reached_rows(o, spread_length(s->c, i));
            excused |= TENSOR_BIT(i);
        }
    }
    unsigned selecting = find_selecting(s, excused);
    FOR_EACH_TENSOR (i, selecting)
        memset(s->of[i].may_be_nan, false, (size_t)s->of[i].count);
}
