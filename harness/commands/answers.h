/* The kernels of a command that has a problem. */
#pragma once

#include "harness/commands/execution.h"

/* Loads the named kernels of the execution, which are answers if the request has a problem. */
bool answers_or_kernels_load(execution *e, const kernel_request *wanted, const case_request *cases,
                             tl_error *err);
/* Appends the problem's reference as a baseline, unless it is among the answers. */
bool answers_add_baseline(execution *e, kernel_list *kernels, tl_error *err);
