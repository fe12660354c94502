/* An op in a Python file. It lives in an interpreter of its own, which runs python/op_host.py. */
#pragma once

#include "base/json.h"
#include "harness/model/case.h"

typedef struct python_op python_op;

/* The functions that the file may define. */
typedef enum {
    PYTHON_REFERENCE, /* may be called even if it is missing, to learn what `verify` judges */
    PYTHON_SCALE,
    PYTHON_ADJUST,
    PYTHON_VERIFY,
    PYTHON_UNUSED,
    PYTHON_FLOPS,
    PYTHON_BYTES,
    PYTHON_COUNT
} python_function;

extern const char *const PYTHON_FUNCTION_NAMES[PYTHON_COUNT];

/* What the float inputs are given as. Only PyTorch has the tensors' own types. */
typedef enum { PYTHON_IN_F64, PYTHON_IN_F32, PYTHON_IN_OWN_TYPES } python_precision;

typedef struct {
    python_function function;
    const test_case *c;
    const op_case *view; /* has the inputs */
    double seconds;
    python_precision precision;
    bool quiet;        /* an exception prints no traceback */
    bool refuses_nans; /* comparing a NaN is an error */
    /* Indexed like the case's tensors, and NULL where one is not wanted. `adjust` and `unused` give
     * inputs, and the others outputs. For `verify`, every output arrives here too. */
    double *tensors[MAX_TENSORS];
    uint64_t *bits[MAX_TENSORS]; /* beside those of 64-bit integers, or NULL */

    /* The answer */
    unsigned given;    /* the tensors that the function gave; the others are left as they were */
    unsigned verified; /* from the reference: the outputs that `verify` judges */
    double amount;     /* from `flops` and `bytes` */
} python_call;

/* Runs the file and fills in `def`, but for its functions. `part` is what follows a # after the
 * file's name, or NULL. The interpreter ends with this process. */
python_op *python_op_start(arena *pool, const char *path, const char *part, op_definition *def,
                           tl_error *err);
bool python_op_has(const python_op *host, python_function function); /* false for NULL */
bool python_op_uses_torch(const python_op *host);                    /* likewise */
/* What python/problem_op.py says of a problem; else NULL. */
const json_t *python_op_problem(const python_op *host);
/* Any thread may call this. */
bool python_op_call(python_op *host, python_call *call, tl_error *err);

/* python_definition.c: from what the interpreter says of the file. */
bool python_definition_read(arena *pool, const json_t *description, op_definition *def,
                            tl_error *err);
