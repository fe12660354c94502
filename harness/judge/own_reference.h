/* Calling the functions of a user's op. They run in another process, so that a fault in them is an
 * error here. Errors name the op's file and the case. */
#pragma once

#include "harness/judge/expected.h"

/* Fills `out`, whose case, view and arrays are set; the arrays come from isolate_share. */
bool own_reference_compute(expected *out, tl_error *err);
/* Runs `body`, which calls `function` of a C op, as isolate_run does. */
bool own_reference_isolate(const test_case *c, const char *function, void (*body)(void *context),
                           void *context, tl_error *err);
/* Lets a Python op change the drawn inputs, other than those in the set `fixed`. */
bool own_reference_adjust(const test_case *c, unsigned fixed, void *inputs, tl_error *err);
