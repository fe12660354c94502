/* One call of a user's reference, on all rows. */
#pragma once

#include "harness/load/python_op.h"

typedef struct {
    const test_case *c;
    op_case view;
    /* Indexed like the case's tensors. Any array may be NULL, where it is not wanted. */
    op_output whole[MAX_TENSORS];
    python_precision precision;
    bool quiet, refuses_nans; /* see python_call */
    unsigned given, verified; /* afterwards: the outputs that it gave, and those of `verify` */
} own_evaluation;

/* A C op must be isolated by now, and fails by ending its process. */
bool own_evaluate(own_evaluation *e, tl_error *err);

typedef bool own_step(void *context, tl_error *err);
/* Takes a step that evaluates the reference, in a process of its own if the op is in C. What it
 * leaves in the `bytes` of `context`, and in shared memory, lasts. `view` has the inputs, which
 * must start a shared mapping. */
bool own_take_step(const test_case *c, const op_case *view, own_step *step, void *context,
                   size_t bytes, tl_error *err);
/* For errors about the reference's answers. Returns false. */
bool own_blame_reference(const test_case *c, tl_error *err);
