#include "harness/judge/excuses.h"

#include "harness/judge/non_finite.h"
#include "harness/judge/unfit.h"

/* Where the reference strays at one place, honest rounding may pass the limit at another. */
static const double GROSS = 30, LEAST_GROSS_ERROR = 0.01, ALWAYS_GROSS = 0.5;

static bool is_gross(const output_view *out, int64_t at, double error) {
    double limit = tolerance_limit(&out->limits, &out->reference->tensors[out->tensor], at);
    return error > MIN(MAX(GROSS * limit, LEAST_GROSS_ERROR), MAX(ALWAYS_GROSS, limit));
}

/* A step that overflows spoils its whole row, in which some elements come out right by chance. */
static comparison compare_sound_rows(const output_view *out) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    int64_t row = output_row_length(&out->reference->c->tensors[out->tensor]);
    comparison c = {.tensor = out->tensor, .correlation = NAN};
    for (int64_t first = 0; first < out->count; first += row) {
        bool is_shaky = memchr(e->shaky + first, true, (size_t)row);
        for (int64_t at = first; at < first + row; at++) {
            double error = output_error(out, at, dtype_get(out->dtype, out->actual, at));
            c.wrong += output_is_wrong(out, at, error);
            if (!is_shaky && isfinite(e->value[at]) && error > c.error && is_gross(out, at, error))
                c.worst = at, c.error = error, c.limit = tolerance_limit(&out->limits, e, at);
        }
    }
    return c;
}

static bool only_spreads_nan(const expected *reference, const void *outputs,
                             const precision *declared) {
    FOR_EACH_TENSOR (i, expected_compared(reference)) {
        output_view out = output_view_of(reference, i, outputs, declared);
        const bool *may_be_nan = reference->tensors[i].may_be_nan;
        for (int64_t at = 0; at < out.count; at++) {
            double actual = dtype_get(out.dtype, out.actual, at);
            if (!(isnan(actual) && may_be_nan && may_be_nan[at]) &&
                output_is_wrong(&out, at, output_error(&out, at, actual)))
                return false;
        }
    }
    return true;
}

/* If an output that has one right answer is wrong, `found` becomes its first error. */
static bool find_firm_error(const expected *reference, const void *outputs,
                            const precision *declared, comparison *found) {
    FOR_EACH_TENSOR (i, reference->is_unfair ? 0 : expected_compared(reference)) {
        output_view out = output_view_of(reference, i, outputs, declared);
        const expected_tensor *e = &reference->tensors[i];
        comparison c = {.tensor = i, .correlation = NAN};
        for (int64_t at = 0; e->shaky && at < out.count; at++) {
            double error = output_error(&out, at, dtype_get(out.dtype, out.actual, at));
            if (!e->shaky[at] && isfinite(e->value[at]) && output_is_wrong(&out, at, error) &&
                !c.wrong++)
                c.worst = at, c.error = error, c.limit = tolerance_limit(&out.limits, e, at);
        }
        if (c.wrong) {
            *found = c;
            return true;
        }
    }
    return false;
}

/* On `huge` nearly every step overflows, and an integer is often right by chance. */
void excuses_apply(const expected *reference, const void *outputs, const precision *declared,
                   comparison *found) {
    if (non_finite_is_tentative(reference->c) && !found->lost) {
        bool is_firm = found->wrong && find_firm_error(reference, outputs, declared, found);
        found->is_unfair = !is_firm;
        return;
    }
    if (found->wrong && expected_is_masked(reference) &&
        only_spreads_nan(reference, outputs, declared)) {
        found->is_unfair = true;
        return;
    }
    found->is_unfair = reference->is_unfair;
    if (!found->is_unfair || !found->wrong || reference->c->pattern == PATTERN_HUGE)
        return;
    FOR_EACH_TENSOR (i, expected_compared(reference)) {
        output_view out = output_view_of(reference, i, outputs, declared);
        comparison c = DTYPES[out.dtype].is_float ? compare_sound_rows(&out) : (comparison){0};
        if (c.error > 0) {
            *found = c;
            return;
        }
    }
}
