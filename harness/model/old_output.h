/* Ops whose first output may start with values, as c does in BLAS. Such an op names the factor of
 * those values in `old_output_factor`. Unless that option is 0, the output is one that is added to.
 */
#pragma once

#include "harness/model/case.h"

/* The index of that option, or -1. */
static inline int old_output_param(const op_spec *op) {
    return op->def->old_output_factor ? op_param_index(op, op->def->old_output_factor) : -1;
}

/* Its value, if it is about this tensor; else 0. */
static inline double old_output_factor(const test_case *c, int tensor) {
    int param = tensor == c->op->output_order[0] ? old_output_param(c->op) : -1;
    return param >= 0 ? number_value(c->params[param]) : 0;
}
