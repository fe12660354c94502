/* A shuffle of [0, size) that needs no memory, so that each element of an input can find its own.
 */
#pragma once

#include "reference/op.h"

typedef struct {
    uint64_t size, step, start;
} shuffle;

static inline bool are_coprime(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b, b = rest;
    }
    return a == 1;
}

/* `size` is from 1 to 2^31. Neighbours end up apart, where the size allows it. */
static inline shuffle shuffle_new(uint64_t seed, int64_t size) {
    shuffle s = {(uint64_t)size, 1, op_mix(seed, 1) % (uint64_t)size};
    if (size > 2)
        s.step = 2 + op_mix(seed, 2) % (s.size - 2);
    while (!are_coprime(s.size, s.step))
        s.step++;
    return s;
}

static inline int64_t shuffle_at(const shuffle *s, int64_t index) {
    return (int64_t)((s->start + s->step * (uint64_t)index) % s->size);
}
