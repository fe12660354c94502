/* Small changes to an input as a reference reads it, which show how the reference responds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A value x becomes x * (1 + common + size * r), where r has the mean 0 and the variance 1, and
 * follows from `key` and the element's index. */
typedef struct {
    uint64_t key;
    double size, common;
    bool by_size;    /* r follows from |x| instead, so that several equal maxima move as one */
    uint64_t one_in; /* unless 0, only this share of the elements is changed */
    bool spares_neighbours; /* those of the pattern `ties` stay on their side of the round value */
    bool tames;             /* instead, a finite value is clamped to [-1, 1] */
    bool bounds_infinities; /* an infinity becomes a finite value that dwarfs all others */
    int deep_half; /* 1 or 2: at even or at odd indices, that value dwarfs the other half */
    bool replaces; /* instead, each infinity and NaN becomes 1 to 2 times `stand_in` */
    double stand_in;
    double low, high; /* if they differ, a change that would leave this range is reversed */
} nudge;

void nudge_apply(const nudge *n, int64_t first, int64_t count, double *values);
