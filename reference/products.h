/* The one matrix product behind every reference that sums products. */
#pragma once

#include "reference/rounding.h"

/* A matrix that is stored as lines: its rows or, if `transposed`, its columns. */
typedef struct operand {
    int tensor;
    int64_t offset, stride; /* where line 0 starts, and the distance between lines */
    bool transposed;
    const double *values; /* if set, the lines lie here and not in `tensor` */
    /* If set, this yields elements [first, first + count) of a line. */
    void (*read)(const op_case *c, const struct operand *matrix, int64_t line, int64_t first,
                 int64_t count, double *values);
} operand;

/* Rows [first, end) of a[., k] b[k, n]. */
typedef struct {
    operand a, b;
    int64_t first, end, n, k;
} product;

/* Adds each output's terms to `sums` and their squares to `squares`, in the order of k. Both
 * arrays are [end - first, n]. */
void product_accumulate(const op_case *c, const product *p, double *sums, double *squares);

/* Turns `count` sums of squared terms into scales. */
void product_take_roots(double *squares, int64_t count);

/* A bound on a sum of `terms` products of an OP_DATA input and an OP_WEIGHT one. */
double product_bound(const op_case *c, int64_t terms);

/* For `adjust_input`: shrinks input 0 where sums of `terms` products would overflow the dtype. */
void product_fit_input(const op_case *c, const op_stretch *stretch, int64_t terms);

#define PRODUCT_PATTERNS                                                                           \
    (OP_PLAIN_PATTERNS | OP_PATTERN(EXACT) | OP_PATTERN(OUTLIERS) | OP_PATTERN(ZEROS))
#define EXTREME_PATTERNS (OP_PATTERN(HUGE) | OP_PATTERN(INF) | OP_PATTERN(NAN))
#define PRODUCT_TOLERANCES .tolerance = {0.9999, 1e-5}, .half_tolerance = {0.999, 1e-3}

/* The arguments that kernels take after BLAS's gemv and gemm. */
#define MATVEC_ARGS                                                                                \
    {"alpha", .value = "1.0"}, {"beta", "0.0", .scales_output = true}, {                           \
        "lda", .value = "k"                                                                        \
    }
#define MATMUL_ARGS                                                                                \
    MATVEC_ARGS, {                                                                                 \
        "ldb ldc", .value = "n"                                                                    \
    }
