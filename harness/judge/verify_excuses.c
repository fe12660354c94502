#include "harness/judge/verify_excuses.h"

#include "harness/judge/unfit.h"

static void accept_unfit_rows(const answer *a, int tensor) {
    const test_case *c = a->reference->c;
    FOR_EACH_TENSOR (i, case_is_tentative(c) ? c->op->outputs : 0) {
        int64_t rows = shared_rows(&c->tensors[tensor], &c->tensors[i]);
        int64_t width = c->tensors[tensor].count / rows, other = c->tensors[i].count / rows;
        for (int64_t row = 0; row < rows; row++)
            if (expected_is_spoilt(a->reference, i, row * other, other))
                memset(a->right[tensor] + row * width, true, (size_t)width);
    }
}

bool verify_fit_rows(const answer *a, tl_error *err) {
    if (!answer_verify(a, true, err))
        return false;
    FOR_EACH_TENSOR (i, expected_verified(a->reference))
        accept_unfit_rows(a, i);
    return true;
}

static bool passes_infinity_on(const answer *a, int output, int64_t at) {
    const test_case *c = a->reference->c;
    double value = a->values[output][at];
    if (!isnan(value) && !stands_for_infinity(c->tensors[output].dtype, value, value))
        return false;
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->tensors[i].count == c->tensors[output].count &&
            isinf(dtype_get(c->tensors[i].dtype, a->reference->view.inputs[i].data, at)))
            return true;
    return false;
}

static bool is_all_finite(const answer *a) {
    FOR_EACH_TENSOR (i, expected_verified(a->reference))
        for (int64_t at = 0; at < a->reference->c->tensors[i].count; at++)
            if (!isfinite(a->values[i][at]))
                return false;
    return true;
}

/* A kernel may pass an infinite input on as something huge, or as a NaN, as a dropout does that
 * multiplies it by 0. That may upset `verify` elsewhere too, and then only a NaN tells. */
static bool has_telling_rejection(const answer *a) {
    bool is_tame = is_all_finite(a);
    FOR_EACH_TENSOR (i, expected_verified(a->reference))
        for (int64_t at = 0; at < a->reference->c->tensors[i].count; at++)
            if (!a->right[i][at] && (is_tame || isnan(a->values[i][at])) &&
                !passes_infinity_on(a, i, at))
                return true;
    return false;
}

/* Whether it makes them from the inputs alone, as in the norm of a row that holds an infinity. */
static bool verify_meets_nans(const answer *a) {
    answer tamed = *a;
    tl_error ignored;
    tamed.refuses_nans = true;
    FOR_EACH_TENSOR (i, a->reference->c->op->outputs)
        for (int64_t at = 0; at < a->reference->c->tensors[i].count; at++)
            a->values[i][at] = isfinite(a->values[i][at]) ? a->values[i][at] : 1;
    return !answer_verify(&tamed, true, &ignored);
}

static bool overflows_f16(const answer *a, int tensor) {
    const test_case *c = a->reference->c;
    for (int64_t at = 0; dtype_huge(c->dtype) < 0x1p32 && at < c->tensors[tensor].count; at++)
        if (isinf(a->values[tensor][at]))
            return true;
    return false;
}

/* On `huge`, honest steps in f32 overflow where those of `verify` do not. */
static bool is_unfair_without_reference(const answer *a, int rejected) {
    const test_case *c = a->reference->c;
    if (!DTYPES[c->tensors[rejected].dtype].is_float)
        return false;
    if (c->pattern == PATTERN_ZEROS || expected_is_masked(a->reference))
        return !has_telling_rejection(a) || verify_meets_nans(a);
    return c->pattern == PATTERN_HUGE || overflows_f16(a, rejected);
}

bool rejection_is_unfair(const answer *a, int rejected) {
    const expected *reference = a->reference;
    tl_error ignored;
    if (!case_is_tentative(reference->c))
        return false;
    if (reference->verified & ~reference->given)
        return is_unfair_without_reference(a, rejected);
    answer_load_reference(a);
    return !verify_fit_rows(a, &ignored) || answer_first_rejected(a) >= 0;
}
