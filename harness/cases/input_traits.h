/* What ties a case's input values together, and so limits how they may be changed. */
#pragma once

#include "harness/model/case.h"

/* By a Python op's `adjust`. */
bool inputs_are_adjusted(const test_case *c);
/* Whether the op's integers may say what is used, and how much. */
bool inputs_have_structure(const test_case *c);
/* Pieces of two structures make none, and nor do pieces of two forward passes. */
bool input_must_stay_whole(const test_case *c, int tensor);
/* Whether some input's values depend on each other, so that splicing changes little or nothing. */
bool inputs_depend_on_each_other(const test_case *c);
/* By what multiple of bytes an input can be shifted and still be like the case's own; 0 if by none.
 */
size_t inputs_shift_step(const test_case *c, int tensor, const void *memory);

/* Whether a tensor is so large that indices must lead to its end: see reference/far_end.h. */
bool inputs_must_reach_far(const test_case *c);
