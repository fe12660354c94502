/* What the machine does to whole rows so often that each instruction set has its own build. */
#pragma once

#include "backends/sim/program/instruction.h"

#include <stddef.h>

/* Where each lane's address lies from one of them, in bytes. Lanes that take no part have 0. */
typedef struct {
    int32_t at[ROW_LANES];
    int32_t least, most;
    uint32_t any_bits; /* that are set in some `at` */
} lane_offsets;

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_ACROSS, SHUFFLE_INDEX } shuffle_mode;

typedef struct {
    uint32_t (*lanes_set)(const row *predicate);
    uint32_t (*lanes_equal)(const row *values, uint32_t value);
    void (*blend)(row *out, const row *values, uint32_t lanes);
    /* From lane `first`. `high` is NULL for 32 bits. False if some lane is too far off for `at`. */
    bool (*find_offsets)(const row *low, const row *high, int first, uint32_t lanes,
                         lane_offsets *out);
    /* Reads so many bytes for each lane into as many rows as they need, with zeros above. */
    void (*gather)(const unsigned char *base, const lane_offsets *offsets, size_t bytes, row *out);
    bool (*gathers_any)(const unsigned char *base, const lane_offsets *offsets, size_t bytes);
    /* For each lane of a shfl in this mode, the lane that it reads, or -1 if it keeps its own. */
    void (*find_shuffled)(shuffle_mode mode, const row *amounts, const row *limits, row *out);
    /* The numbers of a type that start `shift` bits into each lane's value; and back, in f32. */
    void (*widen)(const row *values, int shift, value_type type, double out[ROW_LANES]);
    void (*narrow)(const double values[ROW_LANES], row *out);
    /* sums[m][n] += a[m][k] * b[k][n], where m and n are multiples of 8. */
    void (*multiply_add)(double *sums, const double *a, const double *b, int m, int n, int k);
} row_functions;

const row_functions *row_functions_here(void);
