/* What `list` finds. */
#pragma once

#include "harness/model/run.h"
#include "harness/model/tolerance.h"

typedef enum {
    LIST_OPS,
    LIST_KERNELS,
    LIST_SUITES,
    LIST_RUNS,
    LIST_SUPPORT,
    LIST_SUBJECT_COUNT
} list_subject;

typedef struct {
    const op_spec *op;
    unsigned example_dtypes;           /* those in which its example is a case */
    tolerance tolerances[DTYPE_COUNT]; /* there, before the allowance for long sums */
} listed_op;

typedef struct {
    const kernel *k;
    unsigned backends; /* that can build it */
} listed_kernel;

typedef struct {
    const char *name, *description;
    size_t cases;
} listed_suite;

/* Dtypes of an op that the same backends serve. */
typedef struct {
    const op_spec *op;
    unsigned dtypes, backends;
} listed_support;

typedef struct {
    list_subject subject;
    bool is_for_one_op;
    size_t count;
    union {
        listed_op *ops;
        listed_kernel *kernels;
        listed_suite *suites;
        stored_run **runs; /* with their counts, and without their results */
        listed_support *support;
    };
    size_t backend_count;
    const char **backends; /* what each bit in a set of backends stands for */
} listing;
