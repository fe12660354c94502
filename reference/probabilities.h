/* The softmax of one row, for softmax and attention. */
#pragma once

#include "reference/rounding.h"

static inline double row_maximum(const double *row, int64_t count) {
    double top = -INFINITY;
    for (int64_t i = 0; i < count; i++)
        top = larger(top, row[i]);
    return top;
}

/* A maximum that misses a position shows only if the score there leads by more than exp can
 * bridge, which is 88. This says where to put such a score: last, first or anywhere, in turn. */
static inline int64_t leading_position(const op_case *c, int64_t turn, int64_t count) {
    int64_t any = (int64_t)(op_mix(c->seed, (uint64_t)turn) % (uint64_t)count);
    return turn % 3 == 0 ? count - 1 : turn % 3 == 1 ? 0 : any;
}

/* Turns scores, of which `top` is the largest, into probabilities. Returns the share of them that
 * a serial f32 sum may lose beside the largest ones, where the pattern has such a range. */
static inline double row_to_probabilities(const op_case *c, double *row, int64_t count,
                                          double top) {
    double total = 0, lost = 0;
    for (int64_t i = 0; i < count; i++) {
        row[i] = exp(row[i] - top);
        total += row[i];
    }
    for (int64_t i = 0; i < count; i++) {
        row[i] /= total;
        lost += absorbed(row[i], 1);
    }
    return has_plain_pattern(c) ? 0 : lost;
}
