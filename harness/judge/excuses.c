#include "harness/judge/excuses.h"

#include "harness/judge/unfit.h"

/* Where the reference strays at one place, honest rounding may pass the limit at another. */
static const double GROSS = 30, LEAST_GROSS_ERROR = 0.01, ALWAYS_GROSS = 0.5;

static bool is_gross(const output_view *out, int64_t at, double error) {
    double limit = tolerance_limit(&out->limits, &out->reference->tensors[out->tensor], at);
    return error > MIN(MAX(GROSS * limit, LEAST_GROSS_ERROR), MAX(ALWAYS_GROSS, limit));
}

static int64_t row_length(const tensor_shape *shape) {
    return shape->rank > 1 ? shape->dims[shape->rank - 1] : 1;
}

/* A step that overflows spoils its whole row, in which some elements come out right by chance. */
static comparison compare_sound_rows(const output_view *out) {
    const expected_tensor *e = &out->reference->tensors[out->tensor];
    int64_t row = row_length(&out->reference->c->tensors[out->tensor]);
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

static bool has_nan(const double *values, int64_t count, bool or_infinity) {
    for (int64_t at = 0; at < count; at++)
        if (isnan(values[at]) || (or_infinity && isinf(values[at])))
            return true;
    return false;
}

/* Whether a larger output has a NaN in the rows that this element may be a statistic of. */
static bool has_nan_beside(const expected *reference, int tensor, int64_t at) {
    const tensor_shape *shapes = reference->c->tensors;
    FOR_EACH_TENSOR (i, expected_compared(reference)) {
        int64_t rows = shared_rows(&shapes[tensor], &shapes[i]), width = shapes[i].count / rows;
        int64_t row = at / (shapes[tensor].count / rows);
        bool is_larger =
            shapes[i].rank > shapes[tensor].rank || shapes[i].count > shapes[tensor].count;
        if (is_larger && has_nan(reference->tensors[i].value + row * width, width, false))
            return true;
    }
    return false;
}

/* A scan of one dimension is a single row. */
static int64_t spread_length(const expected *reference, int tensor) {
    const test_case *c = reference->c;
    const tensor_shape *shape = &c->tensors[tensor];
    bool is_scan = shape->rank == 1 && reference->sums_infinities & TENSOR_BIT(tensor);
    FOR_EACH_TENSOR (i, c->op->inputs)
        is_scan &= c->tensors[i].count <= shape->count;
    return is_scan ? shape->count : row_length(shape);
}

/* Then its infinities are products, and no masks that were passed on. */
static bool has_both_infinities(const double *values, int64_t count) {
    bool has_high = false, has_low = false;
    for (int64_t at = 0; at < count; at++)
        has_high |= values[at] == INFINITY, has_low |= values[at] == -INFINITY;
    return has_high && has_low;
}

/* An honest kernel may spread a reference's NaN further, as a padded tile does. And a sum that is
 * compensated, a scan that subtracts, or a product that is padded with zeros, makes NaN of an
 * infinite term. */
static bool only_spreads_nan(const expected *reference, const void *outputs,
                             const precision *declared) {
    FOR_EACH_TENSOR (i, expected_compared(reference)) {
        output_view out = output_view_of(reference, i, outputs, declared);
        int64_t row = spread_length(reference, i);
        bool sums = reference->sums_infinities & TENSOR_BIT(i);
        bool multiplies = has_both_infinities(reference->tensors[i].value, out.count);
        for (int64_t at = 0, excused_row = -1; at < out.count; at++) {
            double actual = dtype_get(out.dtype, out.actual, at);
            if (!output_is_wrong(&out, at, output_error(&out, at, actual)))
                continue;
            if (multiplies && isnan(actual) && isinf(reference->tensors[i].value[at]))
                continue;
            const double *values = reference->tensors[i].value + at / row * row;
            if (!isnan(actual) || !(excused_row == at / row || has_nan(values, row, sums) ||
                                    has_nan_beside(reference, i, at)))
                return false;
            excused_row = at / row;
        }
    }
    return true;
}

/* On `huge` nearly every step overflows, and an integer is often right by chance. */
void excuses_apply(const expected *reference, const void *outputs, const precision *declared,
                   comparison *found) {
    if (found->wrong && case_is_tentative(reference->c) && expected_is_masked(reference) &&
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
