/* Calling the functions of a user's op. They run in another process, so that a fault in them is an
 * error here. Errors name the op's file and the case. */
#pragma once

#include "harness/model/case.h"

/* How long a call may take. */
double own_call_seconds(const test_case *c);
/* Puts the op's file, `function` and the case before the error's message. Returns false. */
bool own_call_blame(const test_case *c, const char *function, tl_error *err);
/* Runs `body`, which calls `function` of a C op, as isolate_run does. */
bool own_call_isolated(const test_case *c, const char *function, void (*body)(void *context),
                       void *context, tl_error *err);
