/* Takes a row's elements in descending order, at a cost that grows with the number taken. */
#pragma once

#include "kernels/shared/cpu/rows.h"

/* A heap of keys. Each has a value's order in its high half, and the index's in its low one. */
typedef struct {
    uint64_t *keys;
    int64_t count;
} ranking;

/* NaN comes first, and equal values by their index. */
static inline uint64_t ranking_key(float value, int64_t index) {
    uint32_t bits = 0;
    if (value != 0)
        memcpy(&bits, &value, sizeof(bits));
    bits = isnan(value) ? UINT32_MAX : bits >> 31 ? ~bits : bits | 1U << 31;
    return (uint64_t)bits << 32 | (uint32_t)~index;
}

static inline void ranking_sink(ranking heap, int64_t at) {
    uint64_t key = heap.keys[at];
    for (int64_t child; (child = 2 * at + 1) < heap.count; at = child) {
        child += child + 1 < heap.count && heap.keys[child + 1] > heap.keys[child];
        if (heap.keys[child] < key)
            break;
        heap.keys[at] = heap.keys[child];
    }
    heap.keys[at] = key;
}

/* `keys` has room for `count` of them. */
static inline ranking ranking_of(const float *values, int64_t count, uint64_t *keys) {
    ranking heap = {keys, count};
    for (int64_t i = 0; i < count; i++)
        keys[i] = ranking_key(values[i], i);
    for (int64_t i = count / 2; i-- > 0;)
        ranking_sink(heap, i);
    return heap;
}

/* The index of the largest element that is left. */
static inline int32_t ranking_take(ranking *heap) {
    uint32_t index = ~(uint32_t)heap->keys[0];
    heap->keys[0] = heap->keys[--heap->count];
    ranking_sink(*heap, 0);
    return (int32_t)index;
}
