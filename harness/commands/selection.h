/* The user's kernels and the cases that `run` and `tune` are asked for. */
#pragma once

#include "harness/commands/execution.h"

typedef struct {
    const op_spec *op; /* the request's, or NULL */
    case_list cases;
} selection;

/* Whether the request names a kernel, a suite, an op or a model. */
bool selection_is_given(const selection_request *what);
/* Whether the cases come from a suite or a model. */
bool selection_has_suite(const selection_request *what);
void selection_add_inputs(arena *pool, const selection_request *what, destinations *places);
/* The execution gains the named kernels, and its settings what is named and what a suite or a model
 * leaves uncovered. An error is bad usage. `out` is to be freed either way. */
bool selection_make(execution *e, const selection_request *what, selection *out, tl_error *err);
void selection_free(selection *chosen);
