/* The cases on which an answer to a problem is judged. */
#pragma once

#include "harness/cases/shapes.h"
#include "harness/commands/request.h"

/* Appends the problem's own shapes, with what `wanted` sets. Without any, it adds the example. */
bool problem_own_cases(arena *pool, const case_request *wanted, const kernel *k, uint64_t seed,
                       case_list *out, tl_error *err);
/* As shapes_generate, for an answer: the problem's own shapes, and others that are smaller. */
bool problem_check_cases(arena *pool, const case_request *wanted, const shape_request *request,
                         case_list *out, text *notes, tl_error *err);
