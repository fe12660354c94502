#include "harness/judge/verify_excuses.h"

#include "harness/judge/unfit.h"
#include "harness/judge/verify_search.h"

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

static bool has_infinite_input(const answer *a, int output, int64_t at) {
    const test_case *c = a->reference->c;
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->tensors[i].count == c->tensors[output].count &&
            isinf(dtype_get(c->tensors[i].dtype, a->reference->view.inputs[i].data, at)))
            return true;
    return false;
}

static bool is_nan(double value) {
    return isnan(value);
}

/* A -inf is only a mask. */
static bool spoils_a_row(double value) {
    return !(value < INFINITY);
}

static bool holds(const answer *a, bool (*is_meant)(double), bool only_rejected) {
    FOR_EACH_TENSOR (i, expected_verified(a->reference))
        for (int64_t at = 0; at < a->reference->c->tensors[i].count; at++)
            if (is_meant(a->values[i][at]) && !(only_rejected && a->right[i][at]))
                return true;
    return false;
}

/* Takes back the rejections of floats that say nothing. A kernel may pass a mask on as something
 * huge. A NaN may upset `verify` elsewhere, and then only a NaN tells. */
static void keep_telling_rejections(const answer *a) {
    const tensor_shape *shapes = a->reference->c->tensors;
    bool has_nan = holds(a, is_nan, false);
    FOR_EACH_TENSOR (i, expected_verified(a->reference)) {
        for (int64_t at = 0; DTYPES[shapes[i].dtype].is_float && at < shapes[i].count; at++) {
            double value = a->values[i][at];
            a->right[i][at] |= has_nan ? !isnan(value)
                                       : stands_for_infinity(shapes[i].dtype, value, value) &&
                                             has_infinite_input(a, i, at);
        }
    }
}

/* Whether it makes them without the kernel's NaNs and wrong zeros, as in the norm of a row that
 * holds an infinity. Where a NaN is in question, it does not matter that `verify` would subtract a
 * mask from itself. */
static bool verify_meets_nans(const answer *a) {
    bool tames_masks = holds(a, is_nan, true);
    answer tamed = *a;
    tl_error ignored;
    tamed.refuses_nans = true;
    FOR_EACH_TENSOR (i, a->reference->c->op->outputs)
        for (double *at = a->values[i]; at < a->values[i] + a->reference->c->tensors[i].count; at++)
            if (isnan(*at) || (tames_masks && *at == -INFINITY))
                *at = 1;
    FOR_EACH_TENSOR (i, expected_verified(a->reference))
        for (int64_t at = 0; at < a->reference->c->tensors[i].count; at++)
            if (DTYPES[a->reference->c->tensors[i].dtype].is_float && !a->right[i][at] &&
                a->values[i][at] == 0)
                a->values[i][at] = 1;
    return !answer_verify(&tamed, true, &ignored);
}

/* An infinity, or the end of the range, where `verify` wants more than the type holds. */
static bool overflows_f16(const answer *a, int tensor) {
    const test_case *c = a->reference->c;
    double largest = dtype_largest(c->tensors[tensor].dtype);
    bool overflows = false;
    for (int64_t at = 0; dtype_huge(c->dtype) < 0x1p32 && at < c->tensors[tensor].count; at++)
        overflows |= isinf(a->values[tensor][at]) ||
                     (fabs(a->values[tensor][at]) == largest && !a->right[tensor][at]);
    return overflows;
}

/* An index has a right answer beside a mask. An integer beside a scale that is infinite has none.
 * On `huge`, honest steps in f32 overflow where those of `verify` do not. */
static bool is_unfair_without_reference(const answer *a) {
    const test_case *c = a->reference->c;
    bool is_masked = expected_is_masked(a->reference);
    int rejected = answer_first_rejected(a);
    bool is_float = DTYPES[c->tensors[rejected].dtype].is_float;
    if (!is_masked && c->pattern != PATTERN_ZEROS)
        return is_float && (c->pattern == PATTERN_HUGE || overflows_f16(a, rejected)) &&
               !verify_wants_held_value(a, rejected);
    if (is_masked && !is_float && !holds(a, spoils_a_row, false))
        return false;
    keep_telling_rejections(a);
    return answer_first_rejected(a) < 0 || (!verify_wants_zero(a) && verify_meets_nans(a));
}

bool rejection_is_unfair(const answer *a) {
    const expected *reference = a->reference;
    tl_error ignored;
    if (!case_is_tentative(reference->c))
        return false;
    if (reference->verified & ~reference->given)
        return is_unfair_without_reference(a);
    answer_load_reference(a);
    return !verify_fit_rows(a, &ignored) || answer_first_rejected(a) >= 0;
}
