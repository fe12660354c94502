#include "harness/judge/infinities.h"

#include "harness/judge/unfit.h"

static bool is_limit(const studied_output *o, int64_t at) {
    if (isinf(o->value[at]))
        return stands_for_infinity(o->dtype, o->value[at], o->run[at]);
    return fabs(o->run[at] - o->value[at]) <= o->limit * MAX(o->scale[at], dtype_floor(o->dtype));
}

void infinities_open_elements(study *s) {
    if (!expected_is_masked(s->base) || !expected_has_unfit(s->base) ||
        !study_try(s, &(nudge){.bounds_infinities = true}, PYTHON_IN_F64))
        return;
    FOR_EACH_TENSOR (i, s->outputs)
        for (int64_t at = 0; at < s->of[i].count; at++)
            if (!is_limit(&s->of[i], at))
                s->of[i].least[at] = NAN;
}
