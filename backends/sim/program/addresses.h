/* Every buffer and array has a window of addresses to itself. So a pointer that strays still says
 * which array it came from, and bounds are exact. */
#pragma once

#include <stdint.h>

typedef enum {
    WINDOW_NONE,
    WINDOW_BUFFER,
    WINDOW_VARIABLE, /* of the program: global, constant, or a parameter of its entry */
    WINDOW_PRIVATE,
    WINDOW_SHARED, /* one for all; the low 32 bits are a shared address */
} window_kind;

enum { WINDOW_BITS = 42, WINDOW_INDEX_BITS = 18, MOST_WINDOWS = 1 << WINDOW_INDEX_BITS };

/* The middle of the window, so that there is room to stray on both sides. */
static inline uint64_t window_address(window_kind kind, uint32_t index) {
    return (((uint64_t)kind << WINDOW_INDEX_BITS | index) * 2 + 1) << (WINDOW_BITS - 1);
}

static inline window_kind window_kind_of(uint64_t address) {
    return (window_kind)(address >> (WINDOW_BITS + WINDOW_INDEX_BITS));
}

static inline uint32_t window_index_of(uint64_t address) {
    return (uint32_t)(address >> WINDOW_BITS) % MOST_WINDOWS;
}

/* A shared address has 32 bits. Kernels compute with the low 18, which are the true offset in the
 * group's shared memory. Above them are the middle of the window, the array's number and the
 * group's rank in its cluster. Both count from 1, and 0 means that the address does not say. */
enum {
    SHARED_OFFSET_BITS = 18,
    SHARED_MIDDLE = 1 << 19,
    SHARED_ARRAY_SHIFT = 20,
    SHARED_RANK_SHIFT = 27,
    MOST_SHARED_ARRAYS = (1 << (SHARED_RANK_SHIFT - SHARED_ARRAY_SHIFT)) - 1,
    FIRST_SHARED_OFFSET = 1024,
    LARGEST_CLUSTER = 16,
};

static inline uint32_t shared_address(uint32_t index, uint32_t offset) {
    return (index + 1) << SHARED_ARRAY_SHIFT | SHARED_MIDDLE | offset;
}

static inline uint32_t shared_address_at_rank(uint32_t address, uint32_t rank) {
    return address % (1U << SHARED_RANK_SHIFT) | (rank + 1) << SHARED_RANK_SHIFT;
}
