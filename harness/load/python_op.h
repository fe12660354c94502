/* An op in a Python file. It lives in an interpreter of its own, which runs python/op_host.py. */
#pragma once

#include "base/json.h"
#include "harness/model/case.h"

typedef struct python_op python_op;

/* The functions that the file may define. */
typedef enum { PYTHON_REFERENCE, PYTHON_SCALE, PYTHON_ADJUST, PYTHON_COUNT } python_function;

/* Runs the file and fills in `def`, but for its functions. The interpreter ends with this process.
 */
python_op *python_op_start(arena *pool, const char *path, op_definition *def, tl_error *err);
bool python_op_has(const python_op *host, python_function function); /* false for NULL */
/* Calls the function on the inputs of `view`, and copies each tensor that has a place in `results`,
 * which is indexed like the case's tensors. Any thread may call this. */
bool python_op_call(python_op *host, python_function function, const test_case *c,
                    const op_case *view, double seconds, double *const *results, tl_error *err);

/* python_definition.c: from what the interpreter says of the file. */
bool python_definition_read(arena *pool, const json_t *description, op_definition *def,
                            tl_error *err);
