#include "harness/cases/structured.h"

#include "harness/cases/input_traits.h"

#include <stdlib.h>

/* The whole tensor, or one row of it. */
typedef struct {
    const tensor_shape *shape;
    uint64_t key;
    int64_t count;
    double *values;
    bool is_even;  /* of a split */
    bool ends_far; /* its last element must lead to the end of a vast tensor */
} run;

static uint64_t random_at(const run *r, int64_t index) {
    return op_mix(r->key, (uint64_t)index);
}

static double whole_between(double low, double high, uint64_t random) {
    return MIN(low + floor((high - low + 1) * op_uniform(random)), high);
}

/* Where a shuffle of [0, size) puts `index`. A Feistel network shuffles the next power of four, and
 * is applied until the result is in range, so the range may be far larger than memory. */
static uint64_t shuffled(uint64_t key, uint64_t size, uint64_t index) {
    enum { ROUNDS = 6 };
    int half = 2;
    while ((size - 1) >> half >> half)
        half++;
    uint64_t mask = (1ULL << half) - 1;
    do {
        uint64_t left = index >> half, right = index & mask;
        for (uint64_t round = 0; round < ROUNDS; round++) {
            uint64_t next = left ^ (op_mix(key + round, right) & mask);
            left = right, right = next;
        }
        index = left << half | right;
    } while (index >= size);
    return index;
}

/* Half of the runs hold the last value, and half of them the first. */
static void draw_distinct(const run *r) {
    uint64_t size = (uint64_t)(r->shape->high - r->shape->low) + 1;
    uint64_t turn = 0, bits = random_at(r, 0);
    if (r->ends_far) {
        turn = size - shuffled(r->key, size, (uint64_t)r->count - 1) - 1;
    } else if (bits & 1) {
        uint64_t chosen = shuffled(r->key, size, (bits >> 2) % (uint64_t)r->count);
        turn = size - chosen - (bits >> 1 & 1);
    }
    for (int64_t i = 0; i < r->count; i++)
        r->values[i] =
            r->shape->low + (double)((shuffled(r->key, size, (uint64_t)i) + turn) % size);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void draw_sorted(const run *r) {
    double low = r->shape->low, high = r->shape->high;
    for (int64_t i = 0; i < r->count; i++)
        r->values[i] = DTYPES[r->shape->dtype].is_float
                           ? low + (high - low) * op_uniform(random_at(r, i))
                           : whole_between(low, high, random_at(r, i));
    qsort(r->values, (size_t)r->count, sizeof(double), ascending);
    if (r->ends_far)
        r->values[r->count - 1] = high;
}

/* Kernels go wrong at the ends, and beside the multiples of their tiles. */
static double draw_length(double low, double high, uint64_t random) {
    double any = whole_between(low, high, random), tile = (double)(8 << (random >> 3 & 3));
    switch (random & 7) {
    case 0: return low;
    case 1: return high;
    case 2: return whole_between(low, MIN(low + 4, high), random);
    case 3:
        return fmax(low, fmin(high, floor(any / tile) * tile + (double)((random >> 5) % 3) - 1));
    default: return any;
    }
}

static void draw_lengths(const run *r) {
    for (int64_t i = 0; i < r->count; i++)
        r->values[i] = draw_length(r->shape->low, r->shape->high, random_at(r, i));
    if (r->ends_far)
        r->values[r->count - 1] = r->shape->high;
}

/* The ends of the parts, which start at 0. A quarter of the parts get only the least, and in a
 * quarter of the runs one part takes most of the rest. Even parts differ by 1 at most. */
static void draw_ends(const run *r) {
    double least = r->shape->low, spare = r->shape->high - least * (double)r->count, total = 0;
    uint64_t bits = random_at(r, r->count);
    int64_t favourite = r->ends_far ? r->count - 1 : (int64_t)((bits >> 2) % (uint64_t)r->count);
    for (int64_t i = 0; i < r->count; i++) {
        double share = op_uniform(random_at(r, i));
        if (r->is_even)
            total++;
        else if (i == favourite)
            total += bits & 3 ? 0.25 + share : (double)r->count;
        else if (random_at(r, i) & 3)
            total += share * share;
        r->values[i] = total;
    }
    for (int64_t i = 0; i < r->count; i++)
        r->values[i] =
            floor(r->is_even ? r->values[i] * spare / total : r->values[i] / total * spare) +
            least * (double)(i + 1);
}

static void draw_split(const run *r) {
    draw_ends(r);
    for (int64_t i = r->count - 1; i > 0; i--)
        r->values[i] -= r->values[i - 1];
}

static void draw_offsets(const run *r) {
    draw_ends(&(run){r->shape, r->key, r->count - 1, r->values + 1, r->is_even, r->ends_far});
}

static void add_up(const run *r, const tensor_shape *parts, const char *inputs) {
    dtype_load(parts->dtype, inputs + parts->input_offset, 0, r->count - 1, r->values + 1);
    for (int64_t i = 1; i < r->count; i++)
        r->values[i] += r->values[i - 1];
}

void structured_draw(const test_case *c, int tensor, uint64_t key, void *inputs) {
    const tensor_spec *spec = &c->op->tensors[tensor];
    const tensor_shape *shape = &c->tensors[tensor];
    bool is_one_run =
        spec->structure == STRUCTURE_DISTINCT || spec->structure == STRUCTURE_RUNNING_SUMS;
    int64_t length = is_one_run ? shape->count : shape->dims[shape->rank - 1];
    double *values = op_alloc(shape->count);
    for (int64_t first = 0; first < shape->count; first += length) {
        run r = {shape,
                 op_mix(key, (uint64_t)first),
                 length,
                 values + first,
                 c->pattern == PATTERN_POSITIVE,
                 first + length == shape->count && !DTYPES[shape->dtype].is_float &&
                     inputs_must_reach_far(c)};
        switch (spec->structure) {
        case STRUCTURE_DISTINCT:
        case STRUCTURE_DISTINCT_IN_ROW: draw_distinct(&r); break;
        case STRUCTURE_SORTED: draw_sorted(&r); break;
        case STRUCTURE_LENGTHS: draw_lengths(&r); break;
        case STRUCTURE_SPLIT: draw_split(&r); break;
        case STRUCTURE_OFFSETS: draw_offsets(&r); break;
        case STRUCTURE_RUNNING_SUMS: add_up(&r, &c->tensors[spec->summed], inputs); break;
        case STRUCTURE_NONE: break;
        }
    }
    dtype_store(shape->dtype, (char *)inputs + shape->input_offset, 0, shape->count, values);
    free(values);
}
