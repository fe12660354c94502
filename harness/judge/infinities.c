#include "harness/judge/infinities.h"

#include "harness/judge/unfit.h"

static bool is_limit(const studied_output *o, int64_t at) {
    if (isinf(o->value[at]))
        return stands_for_infinity(o->dtype, o->value[at], o->run[at]);
    return fabs(o->run[at] - o->value[at]) <= o->limit * MAX(o->scale[at], dtype_floor(o->dtype));
}

/* Whether an infinite input at this index, or a smaller one that may be broadcast, explains it. */
static bool is_passed_on(const study *s, int output, int64_t at, unsigned infinite_inputs) {
    FOR_EACH_TENSOR (i, infinite_inputs) {
        const tensor_shape *input = &s->c->tensors[i];
        if (input->count < s->of[output].count ||
            (input->count == s->of[output].count &&
             isinf(dtype_get(input->dtype, s->base->view.inputs[i].data, at))))
            return true;
    }
    return false;
}

static unsigned find_infinite_inputs(const study *s) {
    unsigned found = 0;
    FOR_EACH_TENSOR (i, s->inputs)
        for (int64_t at = 0; at < s->c->tensors[i].count && !(found & TENSOR_BIT(i)); at++)
            if (isinf(dtype_get(s->c->tensors[i].dtype, s->base->view.inputs[i].data, at)))
                found |= TENSOR_BIT(i);
    return found;
}

unsigned infinities_study(study *s) {
    if (!expected_is_masked(s->base) || !expected_has_unfit(s->base) ||
        !study_try(s, &(nudge){.bounds_infinities = true}, PYTHON_IN_F64))
        return 0;
    unsigned gathering = 0, infinite_inputs = find_infinite_inputs(s);
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        for (int64_t at = 0; at < o->count; at++) {
            if (!is_limit(o, at))
                o->least[at] = NAN;
            if (isinf(o->value[at]) && isfinite(o->run[at]) &&
                !is_passed_on(s, i, at, infinite_inputs))
                gathering |= TENSOR_BIT(i);
        }
    }
    return gathering;
}
