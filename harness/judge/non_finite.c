#include "harness/judge/non_finite.h"

#include <stdlib.h>

bool non_finite_is_tentative(const test_case *c) {
    return case_is_tentative(c) && (c->pattern == PATTERN_INF || c->pattern == PATTERN_NAN);
}

/* Whether the latest run gave these values, and all are finite. */
static bool run_gave(const studied_output *o, const double *values) {
    const double widest_rounding = 1e-9;
    for (int64_t at = 0; at < o->count; at++)
        if (!isfinite(values[at]) ||
            !(fabs(o->run[at] - values[at]) <= widest_rounding * MAX(fabs(values[at]), 1e-9)))
            return false;
    return true;
}

/* A comparison, a maximum or a minimum takes a NaN for one of these. */
static unsigned find_detectors(study *s) {
    static const double STAND_INS[] = {0, 0x1p100, -0x1p100};
    double *first[MAX_TENSORS] = {0};
    unsigned found = s->outputs;
    uint64_t key = study_key(s);
    for (size_t turn = 0; found && turn < COUNT_OF(STAND_INS); turn++) {
        nudge finite = {.key = key, .replaces = true, .stand_in = STAND_INS[turn]};
        found = study_try(s, &finite, PYTHON_IN_F64) ? found : 0;
        FOR_EACH_TENSOR (i, s->outputs) {
            const studied_output *o = &s->of[i];
            if (!turn)
                first[i] = memcpy(op_alloc(o->count), o->run, (size_t)o->count * sizeof(double));
            if (!run_gave(o, first[i]) || run_gave(o, o->value))
                found &= ~TENSOR_BIT(i);
        }
    }
    FOR_EACH_TENSOR (i, s->outputs)
        free(first[i]);
    return found;
}

/* As where(p > 0, p log p, 0) makes 0 of the NaN of inf - inf. A reference in C cannot be watched,
 * so only an infinity that it passes on shows that it means its answer. */
static bool may_be_finite_by_chance(study *s) {
    if (s->c->op->own->host)
        return study_compares_nans(s);
    FOR_EACH_TENSOR (i, s->outputs)
        for (int64_t at = 0; at < s->of[i].count; at++)
            if (isinf(s->of[i].value[at]))
                return false;
    return true;
}

static bool is_finite_limit(study *s) {
    bool is_limit = s->c->pattern == PATTERN_INF &&
                    study_try(s, &(nudge){.bounds_infinities = true}, PYTHON_IN_F64);
    FOR_EACH_TENSOR (i, s->outputs)
        is_limit = is_limit && run_gave(&s->of[i], s->of[i].value);
    return is_limit && !may_be_finite_by_chance(s);
}

bool non_finite_study(study *s) {
    bool is_unfair = case_is_tentative(s->c) && s->c->pattern == PATTERN_MASKED_ROWS &&
                     may_be_finite_by_chance(s);
    unsigned doubtful = is_unfair ? s->outputs : 0;
    if (non_finite_is_tentative(s->c) && !is_finite_limit(s))
        doubtful = s->outputs & ~find_detectors(s);
    FOR_EACH_TENSOR (i, doubtful)
        memset(s->of[i].shaky, true, (size_t)s->of[i].count);
    return is_unfair;
}
