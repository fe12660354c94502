/* Calling the functions of a user's op. They run in another process, so that a fault in them is an
 * error here. Errors name the op's file and the case. */
#pragma once

#include "harness/load/python_op.h"

/* How long a call may take. */
double own_call_seconds(const test_case *c);
/* Puts the op's file, `function` and the case before the error's message. Returns false. */
bool own_call_blame(const test_case *c, const char *function, tl_error *err);
/* Runs `body`, which calls `function` of a C op, as isolate_run does. */
bool own_call_isolated(const test_case *c, const char *function, void (*body)(void *context),
                       void *context, tl_error *err);
/* Calls a function of a Python op, for as long as a call may take. */
bool own_call_python(python_call *call, tl_error *err);
/* Runs `body`, which calls `function` of a C op: isolated if the op is a user's. */
bool own_call_c(const test_case *c, const char *function, void (*body)(void *context),
                void *context, tl_error *err);
/* Has a view of a user's op end its process on a read outside an input. */
void own_call_check_reads(const test_case *c, op_case *view);
