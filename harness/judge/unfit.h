/* The elements at which a user's reference is not finite, on a pattern that nobody asked for. */
#pragma once

#include "harness/judge/expected.h"

/* Whether the reference has left the range of its type at an element, on a pattern that nobody
 * asked for. Two patterns are there to see NaN and infinity passed on, but no integer can be
 * either.
 */
static inline bool expected_is_unfit(const test_case *c, int tensor, double value) {
    dtype type = c->tensors[tensor].dtype;
    if (!case_is_tentative(c))
        return false;
    if (!DTYPES[type].is_float)
        return !(fabs(value) <= LEAST_INEXACT_INTEGER);
    return c->pattern != PATTERN_INF && c->pattern != PATTERN_NAN &&
           !(fabs(value) <= dtype_largest(dtype_is_coarse(type) ? DTYPE_F32 : type));
}

/* `bits` may be NULL. */
static inline bool bits_hold_value(dtype type, const uint64_t *bits, const double *values,
                                   int64_t index) {
    return bits && dtype_decode(&DTYPES[type], bits[index]) == values[index];
}

/* Whether this element is unfit. An integer that `bits` holds exactly is in range. */
static inline bool expected_is_unfit_at(const expected *e, int tensor, int64_t index) {
    const expected_tensor *t = &e->tensors[tensor];
    return expected_is_unfit(e->c, tensor, t->value[index]) &&
           !bits_hold_value(e->c->tensors[tensor].dtype, t->bits, t->value, index);
}

static inline bool expected_has_unfit(const expected *e) {
    FOR_EACH_TENSOR (i, case_is_tentative(e->c) ? e->c->op->outputs : 0)
        for (int64_t at = 0; at < e->c->tensors[i].count; at++)
            if (expected_is_unfit_at(e, i, at))
                return true;
    return false;
}

static inline bool expected_is_masked(const expected *e) {
    return e->c->pattern == PATTERN_MASKED || e->c->pattern == PATTERN_MASKED_ROWS;
}

/* Neither masks nor zeros make a step overflow. So an infinity is an answer there: a mask that was
 * passed on, as a log-softmax's is, or a pole. */
static inline bool expected_demands_infinity(const expected *e, int tensor, int64_t index) {
    return isinf(e->tensors[tensor].value[index]) && case_is_tentative(e->c) &&
           (expected_is_masked(e) || e->c->pattern == PATTERN_ZEROS) &&
           DTYPES[e->c->tensors[tensor].dtype].is_float;
}

/* A -inf is a mask that was passed on. Any other value that is not finite spoils its row. */
static inline bool expected_is_spoilt(const expected *e, int tensor, int64_t first, int64_t count) {
    for (int64_t at = first; at < first + count; at++)
        if (expected_is_unfit_at(e, tensor, at) &&
            !(expected_demands_infinity(e, tensor, at) && e->tensors[tensor].value[at] < 0))
            return true;
    return false;
}

/* The elements that one bad step may spoil together. */
static inline int64_t output_row_length(const tensor_shape *shape) {
    return shape->rank > 1 ? shape->dims[shape->rank - 1] : 1;
}

/* How many rows two tensors have in common: the product of their equal leading dimensions. */
static inline int64_t shared_rows(const tensor_shape *a, const tensor_shape *b) {
    int64_t rows = 1;
    for (int d = 0; d < MAX(MIN(a->rank, b->rank) - 1, 1) && a->dims[d] == b->dims[d]; d++)
        rows *= a->dims[d];
    return rows;
}

/* Kernels often put a large finite value in its place. */
static inline bool stands_for_infinity(dtype type, double infinity, double value) {
    return (infinity > 0 ? value : -value) >= MIN(9900, dtype_largest(type));
}
