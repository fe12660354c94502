/* The order of one row, for the ops that choose from it. */
#pragma once

#include "reference/rounding.h"

#include <stdlib.h>

typedef struct {
    double value;
    int64_t index;
} ranked;

static inline bool is_same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static inline int compare_ranked(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (is_same(a->value, b->value))
        return (a->index > b->index) - (a->index < b->index);
    return isnan(a->value) || a->value > b->value ? -1 : 1;
}

/* Descending, with NaN first as in PyTorch, and equal values by index. Release it with free(). */
static inline ranked *rank_values(const double *values, int64_t count) {
    ranked *order = (void *)op_alloc(2 * count);
    for (int64_t i = 0; i < count; i++)
        order[i] = (ranked){values[i], i};
    qsort(order, (size_t)count, sizeof(*order), compare_ranked);
    return order;
}

/* Whether a kernel's answer can be looked up among `count` elements. */
static inline bool is_index(double answer, int64_t count) {
    return answer >= 0 && answer < (double)count;
}
