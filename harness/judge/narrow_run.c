#include "harness/judge/narrow_run.h"

#include "harness/judge/unfit.h"

/* Whether rounding, and not an overflow, can explain the latest run's element. */
static bool is_plausible(const studied_output *o, int64_t at, double roundoff) {
    enum { MOST_ROUNDOFFS = 32 };
    double error = fabs(o->run[at] - o->value[at]);
    if (!(error < INFINITY))
        return !isfinite(o->value[at]);
    double size = MAX(MAX(o->scale[at], o->noise[at]), dtype_floor(o->dtype));
    return o->jumps[at] != JUMP_NONE ||
           error <= MAX(MOST_ROUNDOFFS * roundoff, o->limit) * (o->is_float ? size : o->slope[at]);
}

static self_agreement compare_with_f32(const study *s, int tensor) {
    const studied_output *o = &s->of[tensor];
    const double widest_rounding = 1e-3;
    self_agreement found = AGREES;
    for (int64_t at = 0; at < o->count; at++) {
        double error = fabs(o->run[at] - o->value[at]);
        double scale = MAX(o->scale[at], dtype_floor(o->dtype));
        self_agreement here = AGREES;
        if (!is_plausible(o, at, o->roundoff) && !(o->is_float && error <= widest_rounding * scale))
            here = BREAKS_DOWN;
        else if (isfinite(o->run[at]))
            study_admit(o, at, o->run[at]);
        if (o->limit > 0 && o->jumps[at] == JUMP_NONE && error > o->limit * scale / 2)
            here = MAX(here, STRAYS);
        o->shaky[at] = here != AGREES;
        if (!o->is_float || !expected_is_unfit(s->c, tensor, o->value[at]))
            found = MAX(found, here);
    }
    return found;
}

self_agreement narrow_run_in_f32(study *s) {
    self_agreement found = AGREES;
    if (s->c->dtype == DTYPE_F64)
        return AGREES;
    if (!s->c->op->own->host || !study_try(s, NULL, PYTHON_IN_F32))
        return s->c->pattern == PATTERN_HUGE && dtype_huge(s->c->dtype) > 0x1p32 ? BREAKS_DOWN
                                                                                 : AGREES;
    FOR_EACH_TENSOR (i, s->outputs) {
        self_agreement one = s->of[i].roundoff == 0x1p-24 ? compare_with_f32(s, i) : AGREES;
        found = MAX(found, one);
    }
    return found;
}

static bool cancels(const studied_output *o, int64_t at) {
    return o->noise[at] > 2 * o->scale[at] && isfinite(o->run[at]);
}

/* Of the noise, some comes from sums, which are wide in any honest kernel, and the rest from values
 * that PyTorch narrows between its steps. The run shows the share of the latter. */
static void allow_narrow_cancellation(const studied_output *o, double roundoff) {
    enum { ROUNDOFFS = 8 };
    double squares = 0, count = 0;
    for (int64_t at = 0; at < o->count; at++) {
        if (cancels(o, at)) {
            double share = fabs(o->run[at] - o->value[at]) / (roundoff * o->noise[at]);
            squares += MIN(share * share, 1), count++;
        }
    }
    for (int64_t at = 0; at < o->count; at++)
        if (cancels(o, at))
            study_allow(o, at, ROUNDOFFS * sqrt(squares / count) * roundoff * o->noise[at]);
}

void narrow_run_in_own_types(study *s, bool trusts) {
    dtype type = DTYPE_F32;
    FOR_EACH_TENSOR (i, s->c->op->inputs)
        if (s->c->tensors[i].dtype == DTYPE_BF16 || s->c->tensors[i].dtype == DTYPE_F16)
            type = s->c->tensors[i].dtype;
    if (type == DTYPE_F32 || !python_op_uses_torch(s->c->op->own->host) ||
        !study_try(s, NULL, PYTHON_IN_OWN_TYPES))
        return;
    trusts &= dtype_huge(type) == dtype_huge(DTYPE_F32); /* else it overflows where f32 does not */
    FOR_EACH_TENSOR (i, s->outputs) {
        const studied_output *o = &s->of[i];
        if (o->is_float && !dtype_is_narrow_float(o->dtype) && !dtype_is_coarse(o->dtype))
            continue;
        for (int64_t at = 0; at < o->count; at++)
            if (isfinite(o->run[at]) && (trusts || is_plausible(o, at, DTYPES[type].roundoff)))
                study_admit(o, at, o->run[at]);
        allow_narrow_cancellation(o, DTYPES[type].roundoff);
    }
}
